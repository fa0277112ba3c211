"""A section's chart as an image. Matplotlib loads only here."""

from __future__ import annotations

import io
import math
import unicodedata
import warnings
from collections.abc import Sequence
from importlib import import_module
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from rbfmo.reporting.outcome import Draw
from rbfmo.text import printable

if TYPE_CHECKING:
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

_STYLE: Any = {
    "text.parse_math": False,  # a `$` in a column's name is text
    "svg.fonttype": "none",  # so the reader's own fonts draw it, in any script
    "svg.hashsalt": "rbfmo",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.titlesize": "medium",
    "axes.titleweight": "bold",
    "axes.titley": 1.0,
    "grid.alpha": 0.25,
    "legend.frameon": False,
}
_MOST_MARKERS = 3_000  # more are drawn as pixels, which keeps the page small
# In inches: a panel's size, by how many share a row, and the margins inside it.
_PANELS = {1: (7.5, 3.8), 2: (4.65, 3.4), 3: (3.1, 2.7)}
_LEFT, _RIGHT, _ABOVE, _BELOW = 0.8, 0.15, 0.35, 0.6


def load() -> None:
    import_module("matplotlib.backends.backend_svg")
    import_module("matplotlib.figure")


def chart(draw: Draw | Sequence[Draw], kind: str = "svg") -> bytes:
    import matplotlib
    from matplotlib.ticker import LogFormatter

    image = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = _panels(draw) if isinstance(draw, Sequence) else _single(draw)
        for axes in figure.axes:
            for axis in (axes.xaxis, axes.yaxis):
                if axis.get_scale() == "log":  # its usual labels are written as maths
                    axis.set_major_formatter(_short)
                    axis.set_minor_formatter(LogFormatter(minor_thresholds=(1, 0.4)))
            for line in axes.lines:
                line.set_rasterized(len(line.get_xydata()) > _MOST_MARKERS)  # type: ignore[arg-type]
        figure.savefig(image, format=kind, dpi=130, metadata={"Date": None})
    return printable(image.getvalue().decode()).encode() if kind == "svg" else image.getvalue()


def short_ticks(axis: Axis, *, percent: bool = False) -> None:
    """Few and short, as a panel needs them."""
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter((lambda x, _: f"{100 * x:.4g}%") if percent else _short)


def cut(text: str, letters: int) -> str:
    """At most this wide. Letters of East Asian scripts count twice."""
    widths = accumulate(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)
    fitting = sum(width <= letters for width in widths)
    return " ".join((text if fitting == len(text) else text[: fitting - 1] + "\u2026").split())


def _short(value: float, position: float) -> str:
    for size, letter in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if 1e15 > abs(value) >= max(size, 1e4):  # four digits are as short, and may be a year
            return f"{value / size:.7g}{letter}"
    return f"{value:.7g}"


def _single(draw: Draw) -> Figure:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    draw(figure.subplots())
    return figure


def _panels(draws: Sequence[Draw]) -> Figure:
    """In fixed places, since working out a layout would double the time."""
    from matplotlib.figure import Figure

    across = {1: 1, 2: 2, 4: 2}.get(len(draws), 3)
    (width, height), down = _PANELS[across], math.ceil(len(draws) / across)
    figure = Figure(figsize=(width * across, height * down))
    for number, draw in enumerate(draws):
        row, column = divmod(number, across)
        left, bottom = (column + _LEFT / width) / across, (down - 1 - row + _BELOW / height) / down
        size = (1 - (_LEFT + _RIGHT) / width) / across, (1 - (_ABOVE + _BELOW) / height) / down
        draw(figure.add_axes((left, bottom, *size)))
    return figure
