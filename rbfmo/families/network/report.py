"""A network's own parts of the report."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rbfmo.data.dataset import Rows
from rbfmo.families.network.model import NetworkModel
from rbfmo.families.network.warps import warp_text
from rbfmo.learning.tasks import Numbers
from rbfmo.reporting.outcome import IN_FULL, Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_POINTS = 3_000


def sections(model: NetworkModel, rows: Rows) -> list[Section]:
    found = []
    plain = all(column.kind != "text" for column in model.schema.inputs)
    if plain and len(model.schema.inputs) <= 2 and isinstance(model.task, Numbers):
        draw = _draw_curve if len(model.schema.inputs) == 1 else _draw_surface
        found.append(Section("Surface and centres", draw=partial(draw, model, rows), fold=IN_FULL))
    shapes = Counter(unit.shape for unit in model.network.units)
    text = (
        "Units by shape: "
        + (", ".join(f"{count} {shape}" for shape, count in shapes.items()) or "none")
        + "."
    )
    return [*found, Section("What the model uses", text, _usage(model), fold=IN_FULL)]


def _ticks(model: NetworkModel, count: int) -> list[Any]:
    return [
        np.linspace(column.low or 0.0, column.high or 0.0, count) for column in model.schema.inputs
    ]


def _centres(model: NetworkModel) -> Any:
    centres = np.reshape([unit.centre for unit in model.network.units], (-1, len(model.features)))
    return np.column_stack([f.cells(own) for f, own in zip(model.features, centres.T, strict=True)])


def _draw_curve(model: NetworkModel, rows: Rows, axes: Axes) -> None:
    (ticks,), rows = _ticks(model, 400), rows.at_most(_MAX_POINTS)
    axes.plot(rows.inputs[:, 0], rows.target, ".", color="0.7", label="rows")
    axes.plot(ticks, model.predict_encoded(ticks[:, None]), label="model")
    limits = axes.get_xlim()
    axes.plot(
        _centres(model)[:, 0],
        model.predict_encoded(_centres(model)),
        "x",
        color="C3",
        label="centres",
    )
    axes.set(xlim=limits, xlabel=model.schema.inputs[0].name, ylabel=model.schema.target.name)
    axes.legend()


def _draw_surface(model: NetworkModel, rows: Rows, axes: Axes) -> None:
    first, second = np.meshgrid(*_ticks(model, 120))
    heights = model.predict_encoded(np.column_stack([first.ravel(), second.ravel()])).reshape(
        first.shape
    )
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
    warps = {feature.column: feature.warp for feature in model.used_features}
    rows = [
        (
            column.name,
            sum(index in used for used in in_units),
            "yes" if index in linear else "",
            warp_text(warp, column.low or 0.0) if (warp := warps.get(index)) else "",
        )
        for index, column in enumerate(model.schema.inputs)
    ]
    return pd.DataFrame(rows, columns=["input", "units that use it", "linear term", "warp"])
