"""Charts of a front, for any number of objectives."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from rbfmo.arrays import Array
from rbfmo.evolution.indicators import spans

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


def draw_front(
    axes: Axes, front: pd.DataFrame, recommended: int | None = None, true: Array | None = None
) -> None:
    """A scatter for two objectives, and parallel coordinates for any other number."""
    points, names = front.to_numpy(float), list(front.columns)
    if len(names) == 2:
        if true is not None:
            axes.plot(*true.T, ".", color="0.6", markersize=2, label="true front")
        axes.plot(*points.T, "o", markersize=4, label="found")
        if recommended is not None:
            axes.plot(*points[recommended], "*", color="C3", markersize=14, label="recommended")
        axes.set(xlabel=names[0], ylabel=names[1])
    else:
        heights = parallel_axes(axes, names, points)(points)
        axes.plot(heights.T, "o-", color="C0", alpha=0.3, markersize=3)
        if recommended is not None:
            axes.plot(heights[recommended], "o-", color="C3", linewidth=2.5, label="recommended")
    if len(names) == 2 or recommended is not None:
        axes.legend()


def parallel_axes(axes: Axes, names: Sequence[str], points: Array) -> Callable[[Array], Array]:
    """Label an axis per objective, and return what scales points to those axes."""
    low, high = points.min(axis=0), points.max(axis=0)
    labels = [f"{n}\n{a:.3g} to {b:.3g}" for n, a, b in zip(names, low, high, strict=True)]
    axes.set_xticks(np.arange(len(names)), labels, fontsize="small")
    axes.set_yticks([0, 1], ["best", "worst"])
    return lambda some: (some - low) / spans(points)
