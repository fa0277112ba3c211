"""Charts of how well a model does: its misses, its probabilities, and its place on the front."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rbfmo.arrays import Array
from rbfmo.data.dataset import Rows
from rbfmo.learning.tasks import Forecast
from rbfmo.reporting.charts import cut, short_ticks
from rbfmo.reporting.outcome import Outcome

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Checked = Mapping[str, tuple[Rows, Forecast]]  # by what the rows are called

_MAX_POINTS, _BINS, _STEPS = 1_200, 10, 200
_FAR = 1.3  # times the front's worst error; a baseline beyond it would flatten the chart


def draw_predictions(checked: Checked, target: str, axes: Axes, *, log: bool) -> None:
    for label, (predicted, actual) in _some(checked).items():
        axes.plot(predicted, actual, ".", markersize=4, alpha=0.5, label=label)
    ends = np.array([axes.dataLim.min, axes.dataLim.max])
    shared = [ends[0].max(), ends[1].min()]
    axes.plot(shared, shared, color="0.3", linewidth=1)
    _label(axes, "predicted", f"actual {cut(target, 26)}", log_x=log, log_y=log)
    axes.legend(loc="upper left")


def draw_residuals(checked: Checked, axes: Axes, *, log: bool) -> None:
    for predicted, actual in _some(checked).values():
        axes.plot(predicted, actual - predicted, ".", markersize=4, alpha=0.5)
    axes.axhline(0, color="0.3", linewidth=1)
    _label(axes, "predicted", "actual minus predicted", log_x=log)


def draw_calibration(
    rows: Rows, forecast: Forecast, classes: Mapping[int, str], axes: Axes
) -> None:
    for code in classes:
        chance = forecast.probabilities[:, code]
        # Bins of equal width, and of equal size, so that neither a rare nor a common range is lost.
        places = (chance + pd.Series(chance).rank(pct=True).to_numpy()) / 2
        members = np.unique((places * _BINS).astype(int), return_inverse=True)[1]
        said, found, total = (
            np.bincount(members, rows.counts * each) for each in (chance, rows.target == code, 1)
        )
        axes.plot(said / total, found / total, "o-", markersize=4)
    ends = [0, max(axes.dataLim.max)]
    axes.plot(ends, ends, color="0.3", linewidth=1)
    _label(axes, "predicted chance", "share that it really was", percent=True)
    axes.legend(axes.lines[:-1], [cut(label, 24) for label in classes.values()])


def draw_recall(rows: Rows, forecast: Forecast, classes: Mapping[int, str], axes: Axes) -> None:
    for colour, code in enumerate(classes):
        if not (members := rows.counts * (rows.target == code)).any():
            continue
        ranks = np.unique(-forecast.probabilities[:, code], return_inverse=True)[1]
        hits, flagged = (
            np.bincount(ranks, members).cumsum(),
            np.bincount(ranks, rows.counts).cumsum(),
        )
        steps = np.unique(np.linspace(0, len(hits) - 1, _STEPS).astype(int))
        axes.plot(
            hits[steps] / hits[-1],
            (hits / flagged)[steps],
            f"C{colour}",
            marker="." * (len(hits) < 3),
        )
        if (chosen := forecast.predicted == code).any():
            hit = members[chosen].sum()
            axes.plot(hit / hits[-1], hit / rows.counts[chosen].sum(), f"*C{colour}", markersize=13)
    _label(
        axes,
        "recall: share of the class that is found",
        "precision: share of right finds",
        percent=True,
    )


def draw_front(outcome: Outcome, size: str, measure: str, scale: float, axes: Axes) -> None:
    """`scale` brings the table's errors to the target's units."""
    table, metrics = outcome.table, outcome.metrics
    held, error = scale * table["validation_error"], scale * metrics["validation_error"]
    axes.plot(table[size], scale * table["train_error"], ".-", color="0.65", label="training rows")
    axes.plot(table[size], held, ".-", color="C0", label="new rows")
    for name, key, style in (
        ("linear model", "linear_validation_error", "--"),
        ("constant", "constant_error", ":"),
    ):
        if scale * metrics[key] <= _FAR * held.max():
            axes.axhline(scale * metrics[key], color="0.3", linestyle=style, label=name)
    low, high = (scale * metrics[f"validation_{end}"] for end in ("low", "high"))
    axes.plot([metrics[size]] * 2, [low, high], "_-", color="C3")
    axes.plot(metrics[size], error, "*", color="C3", markersize=13, label="recommended")
    _label(axes, size, cut(measure, 34), log_y=10 * held.min() < held.max() < 1e4 * held.min())
    _sizes(axes)


def draw_log_loss(outcome: Outcome, size: str, axes: Axes) -> None:
    table, metrics = outcome.table, outcome.metrics
    axes.plot(table[size], table["validation_log_loss"], ".-")
    axes.axhline(metrics["linear_validation_log_loss"], color="0.3", linestyle="--")
    axes.plot(metrics[size], metrics["validation_log_loss"], "*", color="C3", markersize=13)
    _label(axes, size, "log loss")
    _sizes(axes)


def _some(checked: Checked) -> dict[str, tuple[Array, Array]]:
    """The predictions and the targets of evenly spread rows."""
    return {
        label: (forecast.predicted[:: (step := -(-len(rows) // _MAX_POINTS))], rows.target[::step])
        for label, (rows, forecast) in checked.items()
    }


def _label(
    axes: Axes, x: str, y: str, *, log_x: bool = False, log_y: bool = False, percent: bool = False
) -> None:
    axes.set(xlabel=x, ylabel=y)
    for axis, log, scale in (
        (axes.xaxis, log_x, axes.set_xscale),
        (axes.yaxis, log_y, axes.set_yscale),
    ):
        if log:
            scale("log")
        else:
            short_ticks(axis, percent=percent)


def _sizes(axes: Axes) -> None:
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=True, framealpha=0.9, edgecolor="none")  # over the baselines
