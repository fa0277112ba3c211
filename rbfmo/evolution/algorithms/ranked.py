"""rbfmo's own algorithms. Members are kept best first, so the lower position wins a tournament."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import PositiveInt

from rbfmo.arrays import Indices
from rbfmo.evolution.algorithms.base import Algorithm, Memory
from rbfmo.evolution.problem import Solutions
from rbfmo.evolution.ranking import merit_order
from rbfmo.evolution.thinning import Thinning, by_distance, by_hypervolume


@dataclass(frozen=True)
class Crowding(Algorithm):
    """NSGA-II's rank and crowding distance, with clones of a point ranked last."""

    tournament: PositiveInt = 2
    thinning: ClassVar[Thinning | None] = None

    def select(
        self, members: Solutions, memory: Memory, couples: int, rng: np.random.Generator
    ) -> Indices:
        return rng.integers(len(members), size=(couples, 2, self.tournament)).min(axis=2)

    def survive(
        self,
        members: Solutions,
        arrivals: Solutions,
        size: int,
        memory: Memory,
        rng: np.random.Generator,
    ) -> tuple[list[int], Memory]:
        return merit_order([*members, *arrivals], size, rng, type(self).thinning), {}


@dataclass(frozen=True)
class Distance(Crowding):
    tournament: PositiveInt = 3
    thinning = by_distance


@dataclass(frozen=True)
class Hypervolume(Crowding):
    tournament: PositiveInt = 3
    thinning = by_hypervolume
