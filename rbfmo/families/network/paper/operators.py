"""The operators of Guillén et al. (sections 2.2 to 2.4).

The paper scales inputs to [0, 1]. Here they are standardised, so its lengths are multiplied by
the inputs' ranges.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from rbfmo.families.network.family import NetworkFamily
from rbfmo.families.network.network import Network, Unit
from rbfmo.families.network.paper.clustering import Method, cluster

Rng = np.random.Generator

_MIN_RADIUS = 1e-3  # of the inputs' range


@dataclass(frozen=True, kw_only=True)
class Clustered:
    """A small network on cluster centres. Each radius reaches the nearest other centre."""

    method: Method
    max_units: PositiveInt = 5

    def __call__(self, problem: NetworkFamily, rng: Rng) -> Iterator[Network]:
        ranges = np.where(problem.high > problem.low, problem.high - problem.low, 1.0)
        x = (problem.scaled.inputs[:-1].T - problem.low) / ranges
        target = np.resize(problem.scaled.loss.target, len(x))
        y = (target - target.min()) / (np.ptp(target) or 1.0)
        count = int(rng.integers(1, min(self.max_units, len(y)) + 1))
        centres = problem.low + ranges * cluster(self.method, x, y, count, rng).centres
        gaps = np.linalg.norm(centres[:, None] - centres, axis=2) + np.diag(np.full(count, np.inf))
        # A lone unit takes the spread of the inputs, which have unit variance.
        radii = gaps.min(axis=1) if count > 1 else [np.sqrt(len(ranges))]
        units = (
            Unit.sphere(c, max(r, _MIN_RADIUS * problem.span))
            for c, r in zip(centres, radii, strict=True)
        )
        yield replace(problem.empty, units=tuple(units))


def random_network(
    problem: NetworkFamily, rng: Rng, *, max_units: PositiveInt = 5
) -> Iterator[Network]:
    count = rng.integers(1, max_units + 1)
    yield replace(problem.empty, units=tuple(problem.random_unit(rng) for _ in range(count)))


def exchange_unit(
    first: Network, second: Network, problem: NetworkFamily, rng: Rng
) -> list[Network]:
    """Crossover 1: the parents swap one random unit."""
    if not (first.units and second.units):
        return [first, second]
    i, j = int(rng.integers(len(first.units))), int(rng.integers(len(second.units)))
    return [first.with_unit(i, second.units[j]), second.with_unit(j, first.units[i])]


@dataclass(frozen=True, kw_only=True)
class AddBestUnit:
    """Crossover 2: each parent gains the other's unit of least local error, and is then pruned."""

    activation: Annotated[float, Field(ge=0, lt=1)] = 0.1  # above this, a row activates a unit
    min_weight: NonNegativeFloat = 0.01  # of the target's range; a smaller weight is insignificant

    def __call__(
        self, first: Network, second: Network, problem: NetworkFamily, rng: Rng
    ) -> list[Network]:
        return [self._child(first, second, problem), self._child(second, first, problem)]

    def _child(self, own: Network, other: Network, problem: NetworkFamily) -> Network:
        if not other.units:
            return own
        unit = other.units[self.best_unit(other, problem)]
        # A second copy would split one weight between two units, and neither would be pruned.
        grown = own if unit.key in {held.key for held in own.units} else own.plus(unit)
        sizes = np.abs(problem.fit(grown).weights[: len(grown.units)]).max(axis=1)
        threshold = min(self.min_weight * np.ptp(problem.scaled.loss.target), sizes.max())
        return replace(
            grown,
            units=tuple(u for u, size in zip(grown.units, sizes, strict=True) if size >= threshold),
        )

    def best_unit(self, network: Network, problem: NetworkFamily) -> int:
        fit = problem.fit(network)
        active = fit.basis[: len(network.units)] > self.activation
        # A unit that no row activates has no local error, which is not the same as a small one.
        return int(np.argmin(np.where(active.any(axis=1), active @ np.abs(fit.residual), np.inf)))


def add_unit(network: Network, problem: NetworkFamily, rng: Rng) -> Network:
    return network.plus(problem.random_unit(rng))


def delete_unit(network: Network, problem: NetworkFamily, rng: Rng) -> Network:
    if len(network.units) < 2:
        return network
    return network.without(int(rng.integers(len(network.units))))


def move_centre(
    network: Network, problem: NetworkFamily, rng: Rng, *, reach: PositiveFloat = 0.5
) -> Network:
    if not network.units:
        return network
    index = int(rng.integers(len(network.units)))
    shift = rng.uniform(-reach, reach, len(problem.low)) * (problem.high - problem.low)
    return network.with_unit(index, network.units[index].shifted(shift))


def change_radius(
    network: Network, problem: NetworkFamily, rng: Rng, *, reach: PositiveFloat = 0.5
) -> Network:
    if not network.units:
        return network
    index = int(rng.integers(len(network.units)))
    unit = network.units[index]
    # Only the radius's square enters the Gaussian, so a negative result is the same as its size.
    radius = abs(unit.radius + rng.uniform(-reach, reach) * problem.span)
    return network.with_unit(
        index, unit.widened(max(radius, _MIN_RADIUS * problem.span) / unit.radius)
    )
