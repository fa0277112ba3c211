"""The charts and tables of every family's report."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rbfmo.data.dataset import Dataset, Rows
from rbfmo.learning.model import Model
from rbfmo.learning.tasks import Classes
from rbfmo.reporting.outcome import Outcome, Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_POINTS = 3_000


def sections(outcome: Outcome, model: Model, size: str, dataset: Dataset) -> list[Section]:
    parts = {"training rows": dataset.train, "test rows": dataset.test}
    shown = {name: rows for name, rows in parts.items() if rows is not None}
    if isinstance(task := model.task, Classes):
        return [
            Section(
                "Cost against size", draw=partial(_draw_front, outcome, size, "mean cost per row")
            ),
            Section("Log loss against size", draw=partial(_draw_log_loss, outcome, size)),
            *(
                Section(f"Confusion matrix on the {name}", table=_confusion(model, task, rows))
                for name, rows in shown.items()
            ),
            Section("Costs", table=_by_class(task, task.cost_matrix)),
        ]
    return [
        Section(
            "Error against size",
            "NRMSE is the RMSE over the target's standard deviation: "
            "always guessing the mean scores 1.",
            draw=partial(_draw_front, outcome, size, "NRMSE"),
        ),
        Section("Predicted against actual", draw=partial(_draw_predictions, model, shown)),
    ]


def _draw_front(outcome: Outcome, size: str, measure: str, axes: Axes) -> None:
    table, metrics = outcome.table, outcome.metrics
    axes.plot(table[size], table["train_error"], ".-", label="training")
    axes.plot(table[size], table["validation_error"], ".-", label="held out")
    axes.axhline(metrics["linear_validation_error"], color="0.4", ls="--", label="linear model")
    axes.axhline(metrics["constant_error"], color="0.4", ls=":", label="constant")
    error = metrics["validation_error"]
    axes.errorbar(
        metrics[size],
        error,
        [[error - metrics["validation_low"]], [metrics["validation_high"] - error]],
        fmt="*",
        color="C3",
        markersize=13,
        capsize=4,
        label="recommended, and its range",
    )
    if measure == "NRMSE" and 1e-4 < table["validation_error"].min() < 0.1:
        axes.set_yscale("log")
    elif measure == "NRMSE":
        axes.set_ylim(-0.02, min(1.5, axes.get_ylim()[1]))
    axes.locator_params(axis="x", integer=True)
    axes.set(xlabel=size, ylabel=measure)
    axes.legend(frameon=True, framealpha=1, edgecolor="none")  # over the baselines


def _draw_log_loss(outcome: Outcome, size: str, axes: Axes) -> None:
    table, metrics = outcome.table, outcome.metrics
    axes.plot(table[size], table["validation_log_loss"], ".-", color="C1", label="held out")
    axes.axhline(metrics["linear_validation_log_loss"], color="0.4", ls="--", label="linear model")
    chosen = (metrics[size], metrics["validation_log_loss"])
    axes.plot(*chosen, "*", color="C3", markersize=13, label="recommended")
    axes.locator_params(axis="x", integer=True)
    axes.set(xlabel=size, ylabel="log loss")
    axes.legend(frameon=True, framealpha=1, edgecolor="none")


def _draw_predictions(model: Model, shown: dict[str, Rows], axes: Axes) -> None:
    for label, rows in shown.items():
        some = rows.at_most(_MAX_POINTS)
        axes.plot(some.target, model.predict_encoded(some.inputs), ".", alpha=0.5, label=label)
    middle = float(some.target.mean())
    axes.axline((middle, middle), slope=1, color="0.4", linewidth=1)
    axes.set(xlabel=f"actual {model.schema.target.name}", ylabel="predicted")
    axes.legend()


def _confusion(model: Model, task: Classes, rows: Rows) -> pd.DataFrame:
    counts = np.zeros(task.cost_matrix.shape, int)
    np.add.at(counts, (rows.target.astype(int), model.predict_encoded(rows.inputs).astype(int)), 1)
    return _by_class(task, counts)


def _by_class(task: Classes, matrix: NDArray[Any]) -> pd.DataFrame:
    table = pd.DataFrame(matrix, columns=[f"predicted {label}" for label in task.labels])
    table.insert(0, "truth", [str(label) for label in task.labels])
    return table
