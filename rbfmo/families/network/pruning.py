"""Operators that shrink a network by what it misses least."""

from dataclasses import replace

import numpy as np

from rbfmo.arrays import Array
from rbfmo.families.network.family import Networks
from rbfmo.families.network.fit import Fit, solve
from rbfmo.families.network.network import Network

Rng = np.random.Generator

_MAX_TRIM = 8  # a larger excess over the limit costs a whole unit


def batch_size(network: Network, rng: Rng) -> int:
    """How many terms to add or drop at once: more in a larger network."""
    return int(rng.integers(1, 3 + network.parameters // 15))


def drop_unit(network: Network, problem: Networks, rng: Rng) -> Network:
    if len(network.units) < 2:
        return network
    losses = _unit_losses(problem.fit(network))
    return network.without(int(np.argmin(losses * rng.lognormal(0, 1.5, len(losses)))))


def drop_terms(network: Network, problem: Networks, rng: Rng) -> Network:
    return _without_terms(problem.fit(network), batch_size(network, rng), rng)


def within_limits(network: Network, problem: Networks, rng: Rng) -> Network:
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
    variances = solve(fit.basis_factor, np.eye(len(fit.basis))).diagonal()
    return (fit.weights**2 / variances)[: len(fit.network.units)]


def _without_terms(fit: Fit, count: int, rng: Rng) -> Network:
    """Remove slopes and linear terms by Hassibi and Stork's optimal brain surgeon (1993).

    With C the inverse of the curvature, (parameters, parameters), removing parameter i costs
    w_i^2 / C_ii. The others then move by -w_i C_i / C_ii, and C loses C_i C_i' / C_ii.
    """
    network, (row, column) = fit.network, fit.layout.free
    linear = slice(len(network.units), len(fit.basis) - 1)
    entries = slice(len(fit.basis), len(fit.basis) + len(row))
    values = np.concatenate(
        [fit.weights, fit.unit_rows[row, column], np.zeros(len(fit.layout.tied))]
    )
    removable, removed = np.zeros((2, len(values)), bool)
    removable[linear], removable[entries] = True, column < fit.sample.dimensions
    covariance, adjusted = fit.whitener.T @ fit.whitener, values.copy()
    for _ in range(min(count, int(removable.sum()))):
        options = np.flatnonzero(removable & ~removed & (covariance.diagonal() > 0))
        if not len(options):
            break
        losses = adjusted[options] ** 2 / covariance.diagonal()[options]
        i = options[np.argmin(losses * rng.lognormal(0, 0.3, len(options)))]
        direction = covariance[i] / covariance[i, i]
        adjusted -= adjusted[i] * direction
        covariance -= np.outer(direction, covariance[i])
        removed[i] = True
    kept = tuple(
        term for term, gone in zip(network.linear, removed[linear], strict=True) if not gone
    )

    def pruned(rows: Array) -> Network:
        rows[row[removed[entries]], column[removed[entries]]] = 0
        return fit.layout.network(replace(network, linear=kept), rows)

    # The surgeon's adjustment is a linear guess, and can do more harm than none.
    guessed = fit.layout.moved(fit.unit_rows, (adjusted - values)[len(fit.basis) :])
    return min(
        pruned(guessed),
        pruned(fit.unit_rows.copy()),
        key=lambda option: Fit(option, fit.sample).cost,
    )
