"""Curves as charts, over the spread of the data."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from rbfmo.arrays import Array, Indices
from rbfmo.learning.explaining.effects import Curve, Interaction
from rbfmo.learning.explaining.words import Words
from rbfmo.learning.profile import Marginal
from rbfmo.learning.tasks import Classes
from rbfmo.reporting.charts import cut, short_ticks

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LEVELS, _BINS, _MOST_BARS = 8, 16, 50
_FOOT = 0.16  # of the chart's height, which the data's spread takes
_LETTERS = 26  # across a chart


def draw_effect(words: Words, curve: Curve, limits: tuple[float, float], axes: Axes) -> None:
    """`limits` are those of all the effects, so that their sizes can be compared."""
    lines = {words.labels[n]: curve.heights[:, n] for n in words.subject.charted}
    _draw(words, curve, lines, limits, axes)
    if axes is axes.figure.axes[0]:
        axes.set_ylabel(cut(words.predicted.removeprefix("the "), _LETTERS))


def draw_interaction(words: Words, interaction: Interaction, axes: Axes) -> None:
    other, output = interaction.other.column, interaction.output
    alike: dict[bytes, list[float]] = {}  # one line would hide the other
    for value, curve in interaction.curves.items():
        alike.setdefault(curve.heights[:, output].astype(np.float32).tobytes(), []).append(value)
    lines = {
        ", ".join(map(other.text, values)): interaction.curves[values[0]].heights[:, output]
        for values in alike.values()
    }
    heights = np.array([*lines.values()])
    _draw(words, interaction.own, lines, (heights.min(), heights.max()), axes, other.name)
    what = words.labels[output] if len(words.labels) > 1 else words.predicted.removeprefix("the ")
    axes.set_ylabel(cut(what, _LETTERS))


def _draw(
    words: Words,
    curve: Curve,
    lines: dict[str, Array],
    limits: tuple[float, float],
    axes: Axes,
    heading: str = "",
) -> None:
    """`heading` is the legend's."""
    if curve.has_levels:  # side by side, so that no point hides another
        shown = _levels(curve, axes)
        shifts = (np.arange(len(lines)) - (len(lines) - 1) / 2) * 0.5 / len(lines)
        for shift, own in zip(shifts, lines.values(), strict=True):
            axes.plot(np.arange(len(shown)) + shift, own[shown], "o")
    else:
        _scale(curve, axes)
        axes.plot(curve.points, np.transpose([*lines.values()]))
    low, high = limits
    margin = (high - low) or abs(high) or 1.0
    axes.set_ylim(low - (_FOOT + 0.1) * margin, high + 0.06 * margin)
    axes.set_title(cut(curve.column.name, _LETTERS), loc="left")
    short_ticks(axes.yaxis, percent=isinstance(words.subject.task, Classes))
    if len(lines) > 1:
        labels, title = [cut(label, 30) for label in lines], cut(heading, _LETTERS)
        axes.legend(axes.lines, labels, fontsize="small", title=title, title_fontsize="small")


def _levels(curve: Curve, axes: Axes) -> Indices:
    """Label the commonest levels, and return their positions."""
    shares = curve.marginal.shares
    shown = np.sort(np.argsort(-shares, kind="stable")[:_MOST_LEVELS])
    labels = [curve.column.text(point) for point in curve.points[shown]]
    style: dict[str, Any] = {}
    if max(map(len, labels)) * len(labels) > _LETTERS:
        style = {"rotation": 25, "ha": "right", "rotation_mode": "anchor", "fontsize": "x-small"}
    axes.set_xticks(range(len(shown)), [cut(label, 14) for label in labels], **style)
    edges = (np.arange(len(shown))[:, None] + [-0.3, 0.3]).ravel()
    _foot(axes, edges, np.column_stack([shares[shown], 0 * shown]).ravel()[:-1])
    axes.set_xlim(-0.5, len(shown) - 0.5)
    return shown


def _scale(curve: Curve, axes: Axes) -> None:
    edges, shares = _histogram(curve.marginal)
    _foot(axes, edges, shares)
    axes.set_xlim(edges[0], edges[-1])
    low, high = curve.points[[0, -1]]
    if curve.column.kind == "date":
        ticks = np.linspace(low, high, 5)[1::2]
        axes.set_xticks(ticks, [curve.column.text(t).replace(" ", "\n") for t in ticks])
    else:
        short_ticks(axes.xaxis)


def _histogram(marginal: Marginal) -> tuple[Array, Array]:
    """The edges of its bars, and the share of the rows in each."""
    values, shares = marginal.values, marginal.shares
    if marginal.whole:  # evenly spaced values get a bar each
        step = np.diff(values).min()
        width = step * np.ceil(np.ptp(values) / step / _MOST_BARS)
        edges = np.arange(values[0] - step / 2, values[-1] + width, width)
        return edges, np.histogram(values, edges, weights=shares)[0]
    # A quantile's rows are spread out to its neighbours. A common value's stay where they are.
    spread, edges = shares.min(), np.linspace(values[0], values[-1], _BINS + 1)
    below = np.interp(edges, values, spread * np.arange(len(values)))
    return edges, np.diff(below) + np.histogram(values, edges, weights=shares - spread)[0]


def _foot(axes: Axes, edges: Array, shares: Array) -> None:
    heights = np.append(_FOOT * shares / shares.max(), 0)
    axes.fill_between(
        edges, heights, step="post", color="0.82", lw=0, transform=axes.get_xaxis_transform()
    )
