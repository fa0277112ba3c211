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
    axes: Axes, front: pd.DataFrame, recommended: int | None, true: Array | None, signs: Array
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
        heights = parallel_axes(axes, names, points * signs, signs)(points * signs)
        axes.plot(heights.T, "o-", color="C0", alpha=0.3, markersize=3)
        if recommended is not None:
            axes.plot(heights[recommended], "o-", color="C3", linewidth=2.5, label="recommended")
    if len(names) == 2:
        axes.legend()
    elif recommended is not None:
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1))


def parallel_axes(
    axes: Axes, names: Sequence[str], points: Array, signs: Array | float = 1
) -> Callable[[Array], Array]:
    """Label an axis per objective, and return what scales minimised points to those axes."""
    low = points.min(axis=0)
    ranges = zip(names, low * signs, points.max(axis=0) * signs, strict=True)
    labels = [f"{name}\n{best:.3g} to {worst:.3g}" for name, best, worst in ranges]
    axes.set_xticks(np.arange(len(names)), labels, fontsize="small")
    axes.set_yticks([0, 1], ["best", "worst"])
    return lambda some: (some - low) / spans(points)
