"""The default search's local search and start, and the operators that keep a network's size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from rbfmo.rbf.descent import EXACT, adapt_penalties, descend
from rbfmo.rbf.growth import grow_terms, grow_unit, with_new_unit
from rbfmo.rbf.network import Network
from rbfmo.rbf.problem import NetworkProblem
from rbfmo.rbf.proposals import affordable
from rbfmo.rbf.pruning import drop_unit, within_limits

Rng = np.random.Generator

_LARGE = 150  # parameters; above it, fits in double precision get a third of the steps
_PATIENCE = 4  # units that the greedy pass adds without gain before it stops


@dataclass(frozen=True, kw_only=True)
class Refine:
    """Levenberg-Marquardt on every unit. It goes on for up to `rounds` while the error halves."""

    steps: PositiveInt = 12
    rounds: PositiveInt = 3
    tolerance: PositiveFloat = 1e-3

    def __call__(self, network: Network, problem: NetworkProblem, rng: Rng) -> Network:
        fit = problem.fit(within_limits(network, problem, rng))
        for _ in range(self.rounds):
            start = adapt_penalties(fit) if problem.regularise else fit
            dear = start.precision is np.float64 and network.parameters > _LARGE
            fit, tried = descend(
                start, (self.steps + 2) // 3 if dear else self.steps, self.tolerance
            )
            problem.local_evaluations += tried
            if fit.error > start.error / 2:
                break
        return fit.network


def greedy(problem: NetworkProblem, rng: Rng) -> Iterator[Network]:
    """Grow one network from nothing, and yield it at every size."""
    if problem.shapes != ["round"]:  # on noisy data, no unit at all may be best
        yield Refine()(problem.empty, problem, rng)
        yield Refine()(grow_terms(problem.empty, problem, rng), problem, rng)
    yield from _grown(problem.shapes, problem, rng)


def greedy_round(
    problem: NetworkProblem, rng: Rng, *, max_units: PositiveInt = 16
) -> Iterator[Network]:
    """A pass with round units alone, and then the usual one.

    Where round units fit exactly, a mix of shapes would need several times as many.
    """
    if "round" in affordable(problem.shapes, problem.rows.dimensions):
        yield from islice(_grown(["round"], problem, rng), max_units)
    yield from greedy(problem, rng)


def _grown(shapes: Sequence[str], problem: NetworkProblem, rng: Rng) -> Iterator[Network]:
    network, refine = problem.empty, Refine()
    best, misses = np.inf, 0
    while misses < _PATIENCE and best > EXACT:
        size = network.parameters
        network = refine(with_new_unit(problem.fit(network), shapes, rng), problem, rng)
        if shapes != ["round"]:
            network = refine(grow_terms(network, problem, rng), problem, rng)
        yield network
        if network.parameters <= size:  # at the limit
            return
        error = problem.evaluate(network)[0]
        best, misses = (error, 0) if error < 0.999 * best else (best, misses + 1)


def replace_unit(network: Network, problem: NetworkProblem, rng: Rng) -> Network:
    if len(network.units) == 1:
        return grow_unit(network.without(0), problem, rng)
    return grow_unit(drop_unit(network, problem, rng), problem, rng)


def shake_unit(network: Network, problem: NetworkProblem, rng: Rng) -> Network:
    """Move and resize one unit by about its own radius, to leave a local optimum."""
    if not network.units:
        return network
    index = int(rng.integers(len(network.units)))
    unit = network.units[index]
    shift = rng.normal(
        0, min(unit.radius, problem.span) / np.sqrt(len(unit.rows)), len(problem.low)
    )
    return network.with_unit(index, unit.shifted(shift).widened(rng.lognormal(0, 0.7)))
