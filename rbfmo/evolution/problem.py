"""What a problem gives the search, and what it makes of the front."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import moocore
import numpy as np

from rbfmo.evolution.outcome import Outcome, Section, draw_front

if TYPE_CHECKING:
    from numpy.typing import NDArray

Genome = TypeVar("Genome")

# Calls `function(problem, task)` for each task on the run's workers, and keeps the order.
Parallel = Callable[[Callable[[Any, Any], Any], Sequence[Any]], list[Any]]


@dataclass(frozen=True)
class Solution(Generic[Genome]):
    genome: Genome
    objectives: tuple[float, ...]
    violation: float = 0.0


@dataclass(frozen=True)
class Front(Generic[Genome]):
    """The non-dominated solutions, by rising last objective, and their hypervolume's reference."""

    solutions: Sequence[Solution[Genome]]
    reference: tuple[float, ...]

    @property
    def genomes(self) -> list[Genome]:
        return [solution.genome for solution in self.solutions]

    @property
    def objectives(self) -> NDArray[np.float64]:
        return np.array([solution.objectives for solution in self.solutions])


class Problem(ABC, Generic[Genome]):
    """A plug-in sets `objectives` and writes `sample` and `evaluate`. The rest is optional.

    Genomes are immutable and hashable. Nested tuples of numbers and text need nothing more;
    any other type also overrides `encode` and `decode`.
    """

    objectives: Sequence[str]  # names; all are minimised
    reference: Sequence[float] | None = None  # for hypervolume; default: from the first population
    population: int = 100  # used unless `search.population` is set
    generations: int = 100  # used unless `search.generations` is set
    folds: int = 0  # above 0, `fold` gives the problems of a cross-validation
    fingerprint: str = ""  # identifies the data, for `resume` and `compare`
    notes: Sequence[str] = ()  # shown before the search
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

    def fold(self, index: int) -> Problem[Genome]:
        """Return one fold's problem. Its outcome must hold the metric `test_error`."""
        raise NotImplementedError

    def conclude(self, front: Front[Genome], parallel: Parallel) -> Outcome:
        """Turn the front into the run's table, score and models."""
        import pandas as pd

        points = front.objectives
        table = pd.DataFrame(points, columns=list(self.objectives))
        table["genome"] = [str(genome) for genome in front.genomes]
        if len(self.objectives) == 1:
            return Outcome(table, score=float(points.min()))
        return Outcome(table, score=-moocore.hypervolume(points, ref=list(front.reference)))

    def report(self, outcome: Outcome) -> list[Section]:
        """Return the problem's own parts of `report.html`."""
        points = outcome.table[list(self.objectives)]
        return [Section("Front", draw=lambda axes: draw_front(axes, points))]
