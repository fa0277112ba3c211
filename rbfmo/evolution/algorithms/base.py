"""What an island asks of its algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from rbfmo.arrays import Indices
from rbfmo.evolution.problem import Solutions

Memory = Mapping[str, Any]  # JSON data: all that an algorithm carries to the next generation


class Algorithm(ABC):
    # Whether its result is its last population, rather than the best of all that it met.
    ends_with_population: ClassVar[bool] = False
    least_objectives: ClassVar[int] = 1

    @abstractmethod
    def select(
        self, members: Solutions, memory: Memory, couples: int, rng: np.random.Generator
    ) -> Indices:
        """Return (couples, 2) positions in `members`."""

    @abstractmethod
    def survive(
        self,
        members: Solutions,
        arrivals: Solutions,
        size: int,
        memory: Memory,
        rng: np.random.Generator,
    ) -> tuple[list[int], Memory]:
        """Return at most `size` positions in members and then arrivals, best first."""
