"""The default search's local search and start, and the operators that keep a network's size."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from rbfmo.families.network.descent import EXACT, descend
from rbfmo.families.network.family import NetworkFamily
from rbfmo.families.network.growth import grow_terms, grow_unit, with_new_unit
from rbfmo.families.network.network import Network
from rbfmo.families.network.proposals import affordable
from rbfmo.families.network.pruning import drop_unit, within_limits
from rbfmo.families.network.rewarping import best_warp

Rng = np.random.Generator
Step = Callable[[Network, NetworkFamily, Rng], Network]

_LARGE = 150  # parameters; above it, fits in double precision get a third of the steps
_PATIENCE = 3  # units that a greedy pass adds without gain before it stops
_GAIN = 0.997  # of the best error so far; anything above is no gain
_BEHIND = 1.15  # times the usual pass's error at the same size, at which round units give up


@dataclass(frozen=True, kw_only=True)
class Refine:
    """Levenberg-Marquardt on every unit. It goes on for up to `rounds` while the error halves."""

    steps: PositiveInt = 12
    rounds: PositiveInt = 3
    tolerance: PositiveFloat = 1e-3

    def __call__(self, network: Network, problem: NetworkFamily, rng: Rng) -> Network:
        fit = problem.fit(within_limits(network, problem, rng))
        for _ in range(self.rounds):
            start = problem.fitness.adapt(fit)
            expensive = start.precision is np.float64 and network.parameters > _LARGE
            fit, tried = descend(
                start, (self.steps + 2) // 3 if expensive else self.steps, self.tolerance
            )
            problem.local_evaluations += tried
            if fit.error > start.error / 2:
                break
        return fit.network


_REFINE = Refine()


def greedy(problem: NetworkFamily, rng: Rng, *, refine: Step = _REFINE) -> list[Network]:
    """Grow one network from nothing, by units, terms and warps in turn; return every size."""
    return [
        refine(problem.empty, problem, rng),  # on noisy data, no unit at all may be best
        _plus_terms(problem.empty, refine, problem, rng),
        *_by_turns(problem.empty, refine, problem, rng),
    ]


def greedy_linear(problem: NetworkFamily, rng: Rng, *, refine: Step = _REFINE) -> list[Network]:
    """The usual pass, and one from the full linear model, in case many inputs say a little."""
    found = greedy(problem, rng, refine=refine)
    linear = replace(problem.empty, linear=tuple(range(problem.scaled.dimensions)))
    if problem.violation(linear):
        return found
    linear = refine(linear, problem, rng)
    return [*found, linear, *_by_turns(linear, refine, problem, rng)]


def greedy_units(problem: NetworkFamily, rng: Rng, *, refine: Step = _REFINE) -> list[Network]:
    """The same by whole units alone."""
    return list(
        _grown(
            problem.empty, problem, lambda n: _plus_unit(n, problem.shapes, refine, problem, rng)
        )
    )


def greedy_round(
    problem: NetworkFamily, rng: Rng, *, max_units: PositiveInt = 16, refine: Step = _REFINE
) -> list[Network]:
    """The usual pass, and then one with round units alone, for as long as that keeps up.

    Where round units fit exactly, a mix of shapes would need several times as many.
    """
    found = greedy(problem, rng, refine=refine)
    if "round" not in affordable(problem.shapes, problem.scaled.dimensions):
        return found
    errors = {network.parameters: problem.evaluate(network)[0] for network in found}
    grown = _grown(problem.empty, problem, lambda n: _plus_unit(n, ["round"], refine, problem, rng))
    for network in islice(grown, max_units):
        found.append(network)
        rival = min(error for size, error in errors.items() if size <= network.parameters)
        if len(network.units) >= _PATIENCE and problem.evaluate(network)[0] > _BEHIND * rival:
            break
    return found


def _plus_unit(
    network: Network, shapes: Sequence[str], refine: Step, problem: NetworkFamily, rng: Rng
) -> Network:
    return refine(with_new_unit(network, problem, shapes, rng), problem, rng)


def _plus_terms(network: Network, refine: Step, problem: NetworkFamily, rng: Rng) -> Network:
    network = grow_terms(network, problem, rng)
    warped, pays = best_warp(network, problem, rng)
    return refine(warped if pays else network, problem, rng)


def _by_turns(start: Network, refine: Step, problem: NetworkFamily, rng: Rng) -> Iterator[Network]:
    def grow(network: Network) -> Network:
        larger = _plus_unit(network, problem.shapes, refine, problem, rng)
        return _plus_terms(larger, refine, problem, rng)

    return _grown(start, problem, grow)


def _grown(
    network: Network, problem: NetworkFamily, grow: Callable[[Network], Network]
) -> Iterator[Network]:
    best, misses = np.inf, 0
    while misses < _PATIENCE and best > EXACT:
        size = network.parameters
        yield (network := grow(network))
        if network.parameters <= size:  # at the limit
            return
        error = problem.evaluate(network)[0]
        best, misses = (error, 0) if error < _GAIN * best else (best, misses + 1)


def replace_unit(network: Network, problem: NetworkFamily, rng: Rng) -> Network:
    if len(network.units) == 1:
        return grow_unit(network.without(0), problem, rng)
    return grow_unit(drop_unit(network, problem, rng), problem, rng)


def shake_unit(network: Network, problem: NetworkFamily, rng: Rng) -> Network:
    """Move and resize one unit by about its own radius, to leave a local optimum."""
    if not network.units:
        return network
    index = int(rng.integers(len(network.units)))
    unit = network.units[index]
    shift = rng.normal(
        0, min(unit.radius, problem.span) / np.sqrt(len(unit.rows)), len(problem.low)
    )
    return network.with_unit(index, unit.shifted(shift).widened(rng.lognormal(0, 0.7)))
