"""What the search needs of a problem: genomes, and their objectives."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from rbfmo.arrays import Array

Genome = TypeVar("Genome")
FAILED = sys.float_info.max  # the violation of a genome that could not be evaluated


@dataclass(frozen=True)
class Solution(Generic[Genome]):
    genome: Genome
    objectives: tuple[float, ...]
    violation: float = 0.0


Solutions = Sequence[Solution[Any]]


def points_of(solutions: Solutions) -> Array:
    return np.array([solution.objectives for solution in solutions], float)


class SearchProblem(ABC, Generic[Genome]):
    """Genomes are immutable and hashable. Nested tuples of numbers and text need nothing more;
    any other type also overrides `encode` and `decode`.
    """

    objectives: Sequence[str]  # names; all are minimised
    reference: Sequence[float] | None = None  # for hypervolume; default: from a fixed sample
    local_evaluations: int = 0  # operators that evaluate on their own add to this

    @abstractmethod
    def sample(self, rng: np.random.Generator) -> Genome:
        """Return a random genome."""

    @abstractmethod
    def evaluate(self, genome: Genome) -> Sequence[Any]:
        """Return one value per objective, or the pair (objectives, constraints).

        A constraint is kept at 0 or below. NaN or infinity marks the genome as failed.
        """

    def violation(self, genome: Genome) -> float:
        """Return how far the genome breaks the constraints: 0 if it keeps them."""
        return 0.0

    def evaluate_all(self, genomes: Sequence[Genome]) -> list[Solution[Genome]]:
        return [self._solution(g, self.evaluate(g), self.violation(g)) for g in genomes]

    def _solution(self, genome: Genome, values: Any, violation: float) -> Solution[Genome]:
        values = list(values)
        if len(values) == 2 and np.shape(values[0]) == (len(self.objectives),):
            values, violation = values[0], violation + np.maximum(values[1], 0).sum()
        return Solution(genome, tuple(map(float, values)), float(violation))

    def repaired(self, genomes: Sequence[Genome]) -> Sequence[Genome]:
        """Make valid whatever initialisers and operators have made."""
        return genomes

    def adapted(self, operator: Any) -> Any:
        """Return an operator of the config in the form in which it works on these genomes."""
        return operator

    def encode(self, genome: Genome) -> Any:
        """Return the genome as JSON data, for checkpoints."""
        return genome

    def decode(self, data: Any) -> Any:
        return tuple(map(self.decode, data)) if isinstance(data, list) else data
