"""pymoo's own problems, with vectors of numbers as genomes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

import moocore
import numpy as np
from pymoo.core.problem import Problem as PymooProblem
from pymoo.util.remote import Remote

from rbfmo.errors import UserError
from rbfmo.evolution.problem import Solution
from rbfmo.problems.base import Front, Parallel, Problem
from rbfmo.reporting.outcome import Outcome, Section, draw_front

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Vector = tuple[float, ...]
_EQUALITY_TOLERANCE = 1e-4  # pymoo's own


class VectorProblem(Problem[Vector]):
    population = 50  # two islands then cost as much as pymoo's one population
    generations = 200

    def __init__(self, pymoo: PymooProblem) -> None:
        if hasattr(pymoo, "vars") or not pymoo.has_bounds():
            raise UserError(
                "problem: a pymoo problem needs n_var and the bounds xl and xu; "
                "for mixed or other variables, subclass rbfmo.Problem"
            )
        self.pymoo = pymoo
        self.objectives = [f"f{n + 1}" for n in range(pymoo.n_obj)]

    def sample(self, rng: np.random.Generator) -> Vector:
        return tuple(rng.uniform(self.pymoo.xl, self.pymoo.xu).tolist())

    def evaluate(self, genome: Vector) -> Sequence[float]:
        return self.evaluate_all([genome])[0].objectives

    def evaluate_all(self, genomes: Sequence[Vector]) -> list[Solution[Vector]]:
        F, G, H = self.pymoo.evaluate(np.array(genomes), return_values_of=["F", "G", "H"])
        excess = np.maximum(np.hstack([G, np.abs(H) - _EQUALITY_TOLERANCE]), 0).sum(axis=1)
        return list(map(Solution, genomes, map(tuple, F.tolist()), excess.tolist()))

    def conclude(self, front: Front[Vector], parallel: Parallel) -> Outcome:
        import pandas as pd

        outcome = super().conclude(front, parallel)
        variables = pd.DataFrame(front.genomes).rename(columns=lambda n: f"x{n + 1}")
        outcome = replace(
            outcome, table=pd.concat([outcome.table[self.objectives], variables], axis=1)
        )
        if self.true_front is None:
            return outcome
        igd = float(moocore.igd(front.objectives, ref=self.true_front))
        text = f"IGD, the mean distance from the true front to the nearest point found: {igd:.4g}."
        return replace(
            outcome, metrics={"igd": igd}, highlights=[Section("Against the true front", text)]
        )

    def report(self, outcome: Outcome) -> list[Section]:
        def draw(axes: Axes) -> None:
            draw_front(axes, outcome.table[self.objectives])
            if self.true_front is not None and len(self.objectives) == 2:
                axes.plot(*self.true_front.T, ".", color="0.3", markersize=2, label="true front")
                axes.legend()

        return [Section("Front", draw=draw)]

    @cached_property
    def true_front(self) -> Any:
        """For the report only. None if it is unknown, or if pymoo would have to download it."""
        try:
            with patch.object(Remote, "get_instance", side_effect=ConnectionRefusedError):
                points = self.pymoo.pareto_front()
        except Exception:  # many-objective problems want reference directions for it
            return None
        return None if points is None else np.atleast_2d(points).astype(float)


class Catalogue(VectorProblem):
    """A problem of pymoo's catalogue. Other settings, such as `n_var`, go to its constructor."""

    def __init__(self, name: str = "zdt1", **settings: Any) -> None:
        from pymoo.problems import get_problem

        try:
            problem = get_problem(name, **settings)
        except Exception as error:  # pymoo raises a bare Exception for an unknown name
            raise UserError(
                f"problem.name: pymoo cannot make {name!r} ({error}); allowed: the names in "
                "pymoo's catalogue, such as zdt1, dtlz2, wfg1, bnh or rastrigin"
            ) from None
        super().__init__(problem)


def as_problem(built: Any) -> Problem[Any]:
    if isinstance(built, PymooProblem):
        return VectorProblem(built)
    if not isinstance(built, Problem) or not getattr(built, "objectives", None):
        raise UserError(
            "problem._target_: allowed: a pymoo Problem, "
            "or an rbfmo.Problem that names its `objectives`"
        )
    return built
