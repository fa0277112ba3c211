"""When islands exchange members, who leaves, and who is replaced."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from rbfmo.evolution.island import Island
from rbfmo.evolution.nsga2 import Record
from rbfmo.evolution.problem import Solution
from rbfmo.evolution.survival import Solutions, merit_order

History = Sequence[Sequence[Record]]  # [generation][island], from generation 0
Emigrants = Callable[[Solutions, np.random.Generator], Solutions]
Replacement = Callable[[Solutions, Solutions, int, np.random.Generator], Solutions]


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
    members: Solutions, rng: np.random.Generator, *, count: PositiveInt = 25
) -> Solutions:
    return members[:count]


def random_members(
    members: Solutions, rng: np.random.Generator, *, count: PositiveInt = 25
) -> Solutions:
    return [members[i] for i in rng.permutation(len(members))[:count]]


def survival(
    members: Solutions, arrivals: Solutions, size: int, rng: np.random.Generator
) -> Solutions:
    """Arrivals compete with the members as children would."""
    everyone = list({solution.genome: solution for solution in (*members, *arrivals)}.values())
    return [everyone[i] for i in merit_order(everyone, size, rng)]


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
        self, islands: Sequence[Island], sizes: Sequence[int], rng: np.random.Generator
    ) -> tuple[Island, ...]:
        """All emigrants are chosen before any arrives, so the order of links does not matter."""
        leaving = [self.emigrants(island.members, rng) for island in islands]
        arriving: list[list[Solution[Any]]] = [[] for _ in islands]
        for source, destination in self.links:
            arriving[destination] += leaving[source]
        return tuple(
            replace(island, members=tuple(self.replacement(island.members, arrivals, size, rng)))
            if arrivals
            else island
            for island, arrivals, size in zip(islands, arriving, sizes, strict=True)
        )
