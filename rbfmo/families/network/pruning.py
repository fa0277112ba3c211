"""Operators that shrink a network by what it misses least."""

from dataclasses import replace

import numpy as np

from rbfmo.arrays import Array
from rbfmo.families.network.family import NetworkFamily
from rbfmo.families.network.fit import Fit
from rbfmo.families.network.network import Network
from rbfmo.learning.linear_algebra import solve

Rng = np.random.Generator

_MAX_TRIM = 8  # a larger excess over the limit costs a whole unit


def batch_size(network: Network, rng: Rng) -> int:
    """How many terms to add or drop at once: more in a larger network."""
    return int(rng.integers(1, 3 + network.parameters // 15))


def drop_unit(network: Network, problem: NetworkFamily, rng: Rng) -> Network:
    if len(network.units) < 2:
        return network
    losses = _unit_losses(problem.fit(network))
    return network.without(int(np.argmin(losses * rng.lognormal(0, 1.5, len(losses)))))


def drop_terms(network: Network, problem: NetworkFamily, rng: Rng) -> Network:
    return _without_terms(problem.fit(network), batch_size(network, rng), rng)


def within_limits(network: Network, problem: NetworkFamily, rng: Rng) -> Network:
    if problem.confinement.excess(network.units):
        units = (problem.confinement.confined(unit, rng) for unit in network.units)
        network = replace(network, units=tuple(units))
    while problem.violation(network):
        fit, excess = problem.fit(network), network.parameters - problem.parameter_limit
        trimmed = (
            _without_terms(fit, excess, rng)
            if 0 < excess < _MAX_TRIM or not network.units
            else network
        )
        if trimmed.parameters == network.parameters:
            trimmed = network.without(int(np.argmin(_unit_losses(fit))))
        network = trimmed
    return network


def _unit_losses(fit: Fit) -> Array:
    """The rise in cost if each unit went and the other weights were solved again."""
    variances = solve(fit.design_factor, np.eye(len(fit.design))).diagonal()
    losses = fit.weights**2 / variances.reshape(fit.weights.shape)
    return losses.sum(axis=1)[: len(fit.network.units)]


def _without_terms(fit: Fit, count: int, rng: Rng) -> Network:
    """Remove slopes and linear terms by Hassibi and Stork's optimal brain surgeon (1993).

    With C the inverse of the curvature, (parameters, parameters), removing parameter i costs
    w_i^2 / C_ii. The others then move by -w_i C_i / C_ii, and C loses C_i C_i' / C_ii.
    """
    network, (row, column) = fit.network, fit.layout.free
    outputs, first = network.outputs, len(fit.design)
    entries = slice(first, first + len(row))
    values = np.concatenate(
        [fit.weights.ravel(), fit.unit_rows[row, column], np.zeros(len(fit.layout.tied))]
    )
    linear = slice(len(network.units) * outputs, first - outputs)
    # A linear term's weights go together, so they share the first one's position.
    term = np.arange(len(values))
    term[linear] -= term[linear] % outputs
    removable, removed = np.zeros((2, len(values)), bool)
    removable[linear], removable[entries] = True, column < fit.sample.dimensions
    covariance, adjusted = fit.whitener.T @ fit.whitener, values.copy()
    for _ in range(count):
        left = removable & ~removed & (covariance.diagonal() > 0)
        if not len(options := np.unique(term[left])):
            break
        losses = np.bincount(term[left], adjusted[left] ** 2 / covariance.diagonal()[left])[options]
        chosen = term == options[np.argmin(losses * rng.lognormal(0, 0.3, len(options)))]
        for i in np.flatnonzero(chosen & left):
            direction = covariance[i] / covariance[i, i]
            adjusted -= adjusted[i] * direction
            covariance -= np.outer(direction, covariance[i])
        removed |= chosen
    gone = removed[linear][::outputs]
    kept = tuple(n for n, dropped in zip(network.linear, gone, strict=True) if not dropped)

    def pruned(rows: Array) -> Network:
        rows[row[removed[entries]], column[removed[entries]]] = 0
        return fit.layout.network(replace(network, linear=kept), rows)

    # The surgeon's adjustment is a linear guess, and can do more harm than none.
    guessed = fit.layout.moved(fit.unit_rows, (adjusted - values)[first:])
    return min(
        pruned(guessed),
        pruned(fit.unit_rows.copy()),
        key=lambda option: Fit(option, fit.sample).cost,
    )
