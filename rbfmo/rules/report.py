"""A classification problem's charts and tables."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rbfmo.evolution.outcome import Outcome, Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rbfmo.rules.problem import ClassProblem


def sections(problem: ClassProblem[Any], outcome: Outcome) -> list[Section]:
    def draw_front(axes: Axes) -> None:
        table = outcome.table
        axes.plot(table["conditions"], table["train_error"], ".-", label="training")
        axes.plot(table["conditions"], table["validation_error"], ".-", label="held out")
        axes.axhline(
            outcome.metrics["constant_error"],
            color="0.4",
            linestyle="--",
            label="best constant answer",
        )
        axes.axvline(outcome.metrics["conditions"], color="C3", linewidth=1, label="recommended")
        axes.locator_params(axis="x", integer=True)
        axes.set(xlabel="conditions", ylabel="mean cost per row")
        axes.legend()

    model: Any = outcome.models[outcome.recommended or 0]
    found = [Section("Cost against size", draw=draw_front)]
    for name, rows in (("training", problem.dataset.train), ("test", problem.dataset.test)):
        if rows is not None:
            counts = np.zeros(problem.costs_matrix.shape, int)
            np.add.at(counts, (rows.target.astype(int), model.labels(rows.inputs)), 1)
            found.append(
                Section(f"Confusion matrix on the {name} rows", table=_by_class(problem, counts))
            )
    return [*found, Section("Costs", table=_by_class(problem, problem.costs_matrix))]


def _by_class(problem: ClassProblem[Any], matrix: Any) -> pd.DataFrame:
    table = pd.DataFrame(matrix, columns=[f"predicted {label}" for label in problem.labels])
    table.insert(0, "truth", [str(label) for label in problem.labels])
    return table
