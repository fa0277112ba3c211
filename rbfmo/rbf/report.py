"""A network problem's charts."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rbfmo.evolution.outcome import Outcome, Section
from rbfmo.rbf.model import NetworkModel

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rbfmo.rbf.problem import NetworkProblem

_MAX_POINTS = 3_000


def sections(problem: NetworkProblem, outcome: Outcome) -> list[Section]:
    model: Any = outcome.models[outcome.recommended or 0]
    found = [
        Section(
            "Error against size",
            "NRMSE is the RMSE over the target's standard deviation: "
            "always guessing the mean scores 1.",
            draw=partial(_draw_front, problem, outcome),
        ),
        Section("Predicted against actual", draw=partial(_draw_predictions, problem, model)),
    ]
    if len(model.schema.inputs) <= 2 and all(
        column.kind != "text" for column in model.schema.inputs
    ):
        draw = _draw_curve if len(model.schema.inputs) == 1 else _draw_surface
        found.append(Section("Surface and centres", draw=partial(draw, problem, model)))
    shapes = Counter(unit.shape for unit in model.network.units)
    text = (
        "Units by shape: "
        + (", ".join(f"{count} {shape}" for shape, count in shapes.items()) or "none")
        + "."
    )
    return [*found, Section("What the model uses", text, _usage(model))]


def _draw_front(problem: NetworkProblem, outcome: Outcome, axes: Axes) -> None:
    table = outcome.table
    size = table[problem.size]
    axes.plot(size, table["train_error"], ".-", label="training")
    axes.plot(size, table["validation_error"], ".-", label="held out")
    if not table["selection_error"].equals(table["validation_error"]):
        axes.plot(size, table["selection_error"], ":", color="C2", label="used to choose")
    axes.axhline(
        outcome.metrics["linear_validation_error"],
        color="0.4",
        linestyle="--",
        label="linear model",
    )
    chosen = table[table["recommended"]]
    axes.plot(
        chosen[problem.size],
        chosen["validation_error"],
        "*",
        color="C3",
        markersize=15,
        label="recommended",
    )
    if 1e-4 < table["validation_error"].min() < 0.1:
        axes.set_yscale("log")
    else:
        axes.set_ylim(-0.02, min(1.5, axes.get_ylim()[1]))
    axes.locator_params(axis="x", integer=True)
    axes.set(xlabel=problem.size, ylabel="NRMSE")
    axes.legend()


def _draw_predictions(problem: NetworkProblem, model: NetworkModel, axes: Axes) -> None:
    for label, rows in (
        ("training rows", problem.dataset.train),
        ("test rows", problem.dataset.test),
    ):
        if rows is not None:
            shown = rows[np.arange(0, len(rows), 1 + len(rows) // _MAX_POINTS)]
            axes.plot(shown.target, model.output(shown.inputs), ".", alpha=0.5, label=label)
    axes.axline((problem.target_mean, problem.target_mean), slope=1, color="0.4", linewidth=1)
    axes.set(xlabel=f"actual {model.schema.target.name}", ylabel="predicted")
    axes.legend()


def _ticks(model: NetworkModel, count: int) -> list[Any]:
    return [
        np.linspace(column.low or 0.0, column.high or 0.0, count) for column in model.schema.inputs
    ]


def _centres(model: NetworkModel) -> Any:
    offsets, scales = np.array([(feature.offset, feature.scale) for feature in model.features]).T
    return (
        np.array([unit.centre for unit in model.network.units]).reshape(-1, len(scales)) * scales
        + offsets
    )


def _draw_curve(problem: NetworkProblem, model: NetworkModel, axes: Axes) -> None:
    rows, (ticks,) = problem.dataset.train, _ticks(model, 400)
    step = 1 + len(rows) // _MAX_POINTS
    axes.plot(rows.inputs[::step, 0], rows.target[::step], ".", color="0.7", label="rows")
    axes.plot(ticks, model.output(ticks[:, None]), label="model")
    limits = axes.get_xlim()
    axes.plot(
        _centres(model)[:, 0], model.output(_centres(model)), "x", color="C3", label="centres"
    )
    axes.set(xlim=limits, xlabel=model.schema.inputs[0].name, ylabel=model.schema.target.name)
    axes.legend()


def _draw_surface(problem: NetworkProblem, model: NetworkModel, axes: Axes) -> None:
    first, second = np.meshgrid(*_ticks(model, 120))
    heights = model.output(np.column_stack([first.ravel(), second.ravel()])).reshape(first.shape)
    axes.figure.colorbar(
        axes.contourf(first, second, heights, levels=24), label=model.schema.target.name
    )
    limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
    axes.plot(*_centres(model).T, "o", color="white", markeredgecolor="black")
    axes.set(**limits, xlabel=model.schema.inputs[0].name, ylabel=model.schema.inputs[1].name)
    axes.grid(False)


def _usage(model: NetworkModel) -> pd.DataFrame:
    columns = np.array([feature.column for feature in model.features])
    in_units = [set(columns[unit.rows[:, :-1].any(axis=0)]) for unit in model.network.units]
    linear = set(columns[list(model.network.linear)])
    rows = [
        (column.name, sum(index in used for used in in_units), "yes" if index in linear else "")
        for index, column in enumerate(model.schema.inputs)
    ]
    return pd.DataFrame(rows, columns=["input", "units that use it", "linear term"])
