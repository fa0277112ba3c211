"""Operators that enlarge a network. Each scores many candidates, and takes the best."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pydantic import PositiveInt

from rbfmo.families.network.family import NetworkFamily
from rbfmo.families.network.fit import Fit
from rbfmo.families.network.layout import Layout
from rbfmo.families.network.network import Network, Unit
from rbfmo.families.network.proposals import input_shares, propose_units
from rbfmo.families.network.pruning import batch_size

Rng = np.random.Generator

_TERM_CANDIDATES, _ROW_CANDIDATES = 96, 48  # scoring them costs about one step of refinement
_MIN_SPREAD = 0.1  # a unit on one value of an input must not get an endlessly steep row
_SEED_SLOPE = 1e-3  # makes a slope present; refinement then finds its value


def grow_unit(
    network: Network, problem: NetworkFamily, rng: Rng, *, candidates: PositiveInt = 32
) -> Network:
    """Add a unit where the residual is large."""
    return with_new_unit(network, problem, problem.shapes, rng, candidates)


def with_new_unit(
    network: Network, problem: NetworkFamily, shapes: Sequence[str], rng: Rng, candidates: int = 32
) -> Network:
    fit = problem.fit(network)
    units = [
        problem.confinement.confined(u, rng) for u in propose_units(fit, shapes, candidates, rng)
    ]
    return fit.network.plus(_best_unit(fit, units))


def borrow_unit(first: Network, second: Network, problem: NetworkFamily, rng: Rng) -> list[Network]:
    """Each parent gains the other's unit that helps it most."""
    return [
        own.plus(_best_unit(problem.fit(own), other.units)) if other.units else own
        for own, other in ((first, second), (second, first))
    ]


def _best_unit(fit: Fit, units: Sequence[Unit]) -> Unit:
    layout = Layout(units, len(fit.sample.inputs))
    gains, _ = fit.gains(fit.as_terms(layout.activations(layout.rows @ fit.sample.inputs)))
    # A unit with more parameters costs more, but also has more to gain from refinement.
    return units[int(np.argmax(gains / np.sqrt([unit.parameters for unit in units])))]


def grow_terms(network: Network, problem: NetworkFamily, rng: Rng) -> Network:
    """Add a few slopes or linear terms. A second slope in a row tilts it into a ridge.

    A new slope on input j in row k adds the column c = s_k (x_j - m_kj) to the Jacobian. s_k is the
    row's sensitivity, and m_kj the mean of x_j weighted by s_k^2. Alone it would lower the cost by
    about (c . residual)^2 / (c . c + penalty). All such matrices here are (rows + C, inputs).
    """
    fit = problem.fit(network)
    inputs = fit.sample.inputs[:-1]
    # A linear term is a slope in one more row for each output.
    units, mix = len(fit.unit_rows), np.ones(len(fit.sample)) if fit.mix is None else fit.mix
    sensitivity = np.vstack([fit.sensitivity, mix])
    absent = np.ones((len(sensitivity), len(inputs)), bool)
    absent[:units] = fit.unit_rows[:, :-1] == 0
    absent[:units][fit.layout.round[fit.layout.owner] | ("ridge" not in problem.shapes)] = False
    absent[:units] &= problem.confinement.open_to(network.units)[fit.layout.owner]
    absent[units:, list(network.linear)] = False
    # A score that ignores the other parameters is cheap, and picks the few that are scored fully.
    squares = sensitivity**2
    mass = squares.sum(axis=1, keepdims=True) + 1e-300
    means = squares @ inputs.T / mass
    spread = np.maximum(squares @ (inputs**2).T - means**2 * mass, 0) + max(network.penalties)
    rough = ((sensitivity * fit.residual) @ inputs.T) ** 2 / spread
    ranked = np.argsort(-np.where(absent, rough, -1), axis=None, kind="stable")
    row, column = np.unravel_index(ranked[: min(_TERM_CANDIDATES, absent.sum())], absent.shape)
    gains, coefficients = fit.gains(sensitivity[row] * (inputs[column] - means[row, column, None]))
    rows, linear = fit.unit_rows.copy(), set(network.linear)
    order = np.argsort(-gains * rng.lognormal(0, 0.3, len(gains)), kind="stable")
    for i in order[: batch_size(network, rng)]:
        if row[i] >= units:
            linear.add(int(column[i]))
        else:
            rows[row[i], column[i]] = slope = np.copysign(_SEED_SLOPE, coefficients[i])
            rows[row[i], -1] -= slope * means[row[i], column[i]]
    return fit.layout.network(replace(network, linear=tuple(sorted(linear))), rows)


def grow_row(network: Network, problem: NetworkFamily, rng: Rng) -> Network:
    """Confine a unit along one more input. A round one gets a width for each instead."""
    if not network.units or {"ellipse", "ridge"}.isdisjoint(problem.shapes):
        return network
    fit = problem.fit(network)
    owners = rng.integers(len(network.units), size=_ROW_CANDIDATES)
    columns = rng.choice(fit.sample.dimensions, size=_ROW_CANDIDATES, p=input_shares(fit))
    activations, values = fit.basis[owners], fit.sample.inputs[columns]
    mass = activations.sum(axis=1)
    means = np.sum(activations * values, axis=1) / mass
    spreads = np.sqrt(np.sum(activations * (values - means[:, None]) ** 2, axis=1) / mass)
    spreads += _MIN_SPREAD
    rows = np.zeros((_ROW_CANDIDATES, len(fit.sample.inputs)))
    rows[np.arange(_ROW_CANDIDATES), columns] = 1 / spreads
    rows[:, -1] = rng.normal(-means / spreads)
    # Candidates are the rows z = (x_j - mean) / spread + noise, under their unit's activation.
    # A weak row of distance z changes its unit's output by -z^2 times that output.
    gains, strengths = fit.gains(
        -fit.heights(owners) * activations * (rows @ fit.sample.inputs) ** 2
    )
    allowed = problem.confinement.open_to(network.units)[owners, columns]
    best = int(np.argmax(np.where(allowed, gains * (strengths > 0), -1)))
    if not allowed[best]:
        return network
    unit = network.units[owners[best]]
    row = rows[best] * np.sqrt(np.clip(strengths[best], 0.005, 0.1))
    return network.with_unit(
        owners[best], Unit(unit.rows if unit.round else np.vstack([unit.rows, row]))
    )
