"""`rbfmo.Problem`: a search's problem, with defaults for its budget and for showing its front."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic

import moocore
import numpy as np
from pymoo.core.operator import Operator

from rbfmo.arrays import Array
from rbfmo.errors import UserError
from rbfmo.evolution.archive import knee
from rbfmo.evolution.indicators import igd_plus, volume
from rbfmo.evolution.operators import BatchCrossover, BatchMutation
from rbfmo.evolution.problem import Genome, SearchProblem, Solution, points_of
from rbfmo.reporting.fronts import draw_front
from rbfmo.reporting.outcome import Outcome, Section

if TYPE_CHECKING:
    import pandas as pd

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
        return points_of(self.solutions)


class Problem(SearchProblem[Genome]):
    """A plug-in sets `objectives` and writes `sample` and `evaluate`. The rest is optional."""

    population: int = 100  # used unless `search.population` is set
    generations: int = 100  # used unless `search` sets a budget
    front_size: int = 200  # used unless `search.front_size` is set, or a population is larger
    fingerprint: str = ""  # identifies the data, for `resume` and `compare`
    notes: Sequence[str] = ()  # shown before the search
    true_front: Array | None = None  # for the report and `compare` only

    def adapted(self, operator: Any) -> Any:
        if isinstance(operator, Operator | BatchCrossover | BatchMutation):
            raise UserError(
                f"operators: {type(operator).__name__} needs declared variables; extend "
                "rbfmo.VariableProblem, or use problem=custom with operators of your own"
            )
        return operator

    def columns(self, genomes: Sequence[Genome]) -> pd.DataFrame:
        """What `front.csv` says of each genome."""
        import pandas as pd  # not at the top, since every worker imports this module

        return pd.DataFrame({"genome": [str(genome) for genome in genomes]})

    def conclude(self, front: Front[Genome], parallel: Parallel) -> Outcome:
        """Turn the front into the run's table, score and models."""
        points, table = front.objectives, front_table(self, front.solutions)
        score = float(points.min()) if points.shape[1] == 1 else -volume(points, front.reference)
        recommended, signs = int(table["recommended"].argmax()), self.signs
        figures = zip(
            self.objectives, *(signs * [points.min(axis=0), points[recommended]]), strict=True
        )
        metrics = {
            f"{which}_{name}": float(value)
            for name, *values in figures
            for which, value in zip(("best", "recommended"), values, strict=True)
        }
        highlights = []
        if (true := self.true_front) is not None:
            metrics["igd"] = float(moocore.igd(points, ref=true))
            metrics["igd_plus"] = igd_plus(points, true)
            text = (
                f"IGD, the mean distance from the true front to the nearest point found: "
                f"{metrics['igd']:.4g}. IGD+, on scaled objectives: {metrics['igd_plus']:.4g}."
            )
            highlights.append(Section("Against the true front", text))
        return Outcome(table, score, (), recommended, metrics, highlights)

    def report(self, outcome: Outcome) -> list[Section]:
        """Return the problem's own parts of `report.html`."""
        points = outcome.table[list(self.objectives)]
        shown = (points, outcome.recommended, self.true_front, self.signs)
        return [Section("Front", draw=lambda axes: draw_front(axes, *shown))]


def front_table(problem: Problem[Any], solutions: Sequence[Solution[Any]]) -> pd.DataFrame:
    """The objectives, the genomes, and which row is the knee."""
    import pandas as pd

    points = points_of(solutions)
    parts = (
        pd.DataFrame(points * problem.signs, columns=list(problem.objectives)),
        problem.columns([solution.genome for solution in solutions]),
        pd.DataFrame({"recommended": np.arange(len(points)) == knee(points)}),
    )
    return pd.concat(parts, axis=1)
