"""`rbfmo.Problem`: a search's problem, with defaults for its budget and for showing its front."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic

import numpy as np

from rbfmo.arrays import Array
from rbfmo.evolution.problem import Genome, SearchProblem, Solution
from rbfmo.evolution.survival import volume
from rbfmo.reporting.outcome import Outcome, Section, draw_front

# Calls `function(problem, task)` for each task on the run's workers, and keeps the order.
Parallel = Callable[[Callable[[Any, Any], Any], Sequence[Any]], list[Any]]


@dataclass(frozen=True)
class Front(Generic[Genome]):
    """The non-dominated solutions, by rising last objective, and their hypervolume's reference."""

    solutions: Sequence[Solution[Genome]]
    reference: tuple[float, ...]

    @property
    def genomes(self) -> list[Genome]:
        return [solution.genome for solution in self.solutions]

    @property
    def objectives(self) -> Array:
        return np.array([solution.objectives for solution in self.solutions])


class Problem(SearchProblem[Genome]):
    """A plug-in sets `objectives` and writes `sample` and `evaluate`. The rest is optional."""

    population: int = 100  # used unless `search.population` is set
    generations: int = 100  # used unless `search.generations` is set
    fingerprint: str = ""  # identifies the data, for `resume` and `compare`
    notes: Sequence[str] = ()  # shown before the search

    def conclude(self, front: Front[Genome], parallel: Parallel) -> Outcome:
        """Turn the front into the run's table, score and models."""
        import pandas as pd  # not at the top, since every worker imports this module

        points = front.objectives
        table = pd.DataFrame(points, columns=list(self.objectives))
        table["genome"] = [str(genome) for genome in front.genomes]
        if len(self.objectives) == 1:
            return Outcome(table, score=float(points.min()))
        return Outcome(table, score=-volume(points, front.reference))

    def report(self, outcome: Outcome) -> list[Section]:
        """Return the problem's own parts of `report.html`."""
        points = outcome.table[list(self.objectives)]
        return [Section("Front", draw=lambda axes: draw_front(axes, points))]
