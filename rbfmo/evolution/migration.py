"""When islands exchange members, who leaves, and who is replaced."""

import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from rbfmo.evolution.epoch import Record
from rbfmo.evolution.island import Island
from rbfmo.evolution.operators import Speciality
from rbfmo.evolution.problem import Solution, Solutions

History = Sequence[Sequence[Record]]  # [generation][island], from generation 0
Emigrants = Callable[[Solutions, np.random.Generator], Solutions]
Replacement = Callable[[Solutions, Solutions, int, np.random.Generator], Solutions]

_SHARE = 0.2  # of an island emigrates by default. If most did, the islands would end up alike.


class Schedule(Protocol):
    @property
    def interval(self) -> int:
        """Generations between two calls of `due`."""

    def due(self, history: History) -> bool: ...


@dataclass(frozen=True)
class Periodic:
    interval: PositiveInt = 5

    def due(self, history: History) -> bool:
        return True


@dataclass(frozen=True)
class OnStall:
    """Migrate when some island's hypervolume rose by at most `tolerance` over the interval."""

    interval: PositiveInt = 5
    tolerance: NonNegativeFloat = 1e-3

    def due(self, history: History) -> bool:
        return any(
            now.hypervolume <= then.hypervolume * (1 + self.tolerance)
            for then, now in zip(history[-1 - self.interval], history[-1], strict=True)
        )


class Never:
    interval = sys.maxsize

    def due(self, history: History) -> bool:
        return False


def best_members(
    members: Solutions, rng: np.random.Generator, *, count: PositiveInt | None = None
) -> Solutions:
    return members[: count or math.ceil(_SHARE * len(members))]


def random_members(
    members: Solutions, rng: np.random.Generator, *, count: PositiveInt | None = None
) -> Solutions:
    return best_members([members[i] for i in rng.permutation(len(members))], rng, count=count)


def survival(
    members: Solutions, arrivals: Solutions, size: int, rng: np.random.Generator
) -> Solutions:
    """Keep all, so that arrivals compete with the members as children would."""
    return list({solution.genome: solution for solution in (*members, *arrivals)}.values())


@dataclass(frozen=True)
class Migration:
    links: Sequence[tuple[int, int]]
    schedule: Schedule
    emigrants: Emigrants
    replacement: Replacement

    def due(self, history: History) -> bool:
        generation = len(history) - 1
        at_point = generation > 0 and generation % self.schedule.interval == 0
        return at_point and bool(self.links) and self.schedule.due(history)

    def exchange(
        self,
        islands: Sequence[Island],
        specialities: Sequence[Speciality],
        rng: np.random.Generator,
    ) -> tuple[Island, ...]:
        """All emigrants are chosen before any arrives, so the order of links does not matter."""
        leaving = [self.emigrants(island.members, rng) for island in islands]
        arriving: list[list[Solution[Any]]] = [[] for _ in islands]
        for source, destination in self.links:
            arriving[destination] += leaving[source]
        return tuple(
            self._received(island, arrivals, speciality, rng) if arrivals else island
            for island, arrivals, speciality in zip(islands, arriving, specialities, strict=True)
        )

    def _received(
        self, island: Island, arrivals: Solutions, speciality: Speciality, rng: np.random.Generator
    ) -> Island:
        """The island's own algorithm ranks whom the replacement keeps, and drops any excess."""
        kept = self.replacement(island.members, arrivals, speciality.population, rng)
        return replace(island, members=()).joined(kept, speciality, rng)[0]
