"""What the search needs of a problem: genomes, and their objectives."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

Genome = TypeVar("Genome")


@dataclass(frozen=True)
class Solution(Generic[Genome]):
    genome: Genome
    objectives: tuple[float, ...]
    violation: float = 0.0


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
    def evaluate(self, genome: Genome) -> Sequence[float]:
        """Return one value per objective. NaN or infinity marks the genome as failed."""

    def violation(self, genome: Genome) -> float:
        """Return how far the genome breaks the constraints: 0 if it keeps them."""
        return 0.0

    def evaluate_all(self, genomes: Sequence[Genome]) -> list[Solution[Genome]]:
        return [
            Solution(
                genome, tuple(map(float, self.evaluate(genome))), float(self.violation(genome))
            )
            for genome in genomes
        ]

    def encode(self, genome: Genome) -> Any:
        """Return the genome as JSON data, for checkpoints."""
        return genome

    def decode(self, data: Any) -> Any:
        return tuple(map(self.decode, data)) if isinstance(data, list) else data
