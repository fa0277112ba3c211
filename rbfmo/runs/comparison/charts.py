"""The charts of one problem's variants. A variant has one colour in every chart of a page."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rbfmo.arrays import Array
from rbfmo.reporting.fronts import parallel_axes
from rbfmo.runs.comparison.block import QUARTILES, Block
from rbfmo.runs.comparison.variants import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_CURVES, _MAX_PANELS = 10, 6  # more than this cannot be told apart
_ROUGH = 256  # samples of a hypervolume that is only drawn


@dataclass(frozen=True)
class Charts:
    block: Block
    palette: Sequence[str]  # every variant of the page, in the order of their colours
    shown: Sequence[str] = ()  # default: the best by hypervolume

    def fronts(self, axes: Axes) -> None:
        """For each value of the second objective, the lowest first objective reached within it."""
        seen = np.unique(self.block.points[:, 1])
        grid = seen if len(seen) <= 400 else np.linspace(seen[0], seen[-1], 400)

        def attained(run: Result) -> Array:
            front = run.final
            return np.where(front[:, 1] <= grid[:, None], front[:, 0], np.inf).min(axis=1)

        self._bands(axes, grid, attained)
        axes.set(xlabel=self.block.objectives[1], ylabel=self.block.objectives[0])

    def median_fronts(self, axes: Axes) -> None:
        """A panel per variant: in three dimensions, or else in parallel coordinates."""
        block = self.block
        figure: Any = axes.figure
        fronts = {
            label: sorted(runs := block.variants[label].values(), key=block.igd_plus)[
                (len(runs) - 1) // 2
            ].final
            for label in self._labels[:_MAX_PANELS]
        }
        every, solid = np.vstack(list(fronts.values())), len(block.objectives) == 3
        axes.remove()
        columns = 2 if len(fronts) == 4 else min(len(fronts), 3 if solid else 2)
        figure.set_size_inches(
            7.5, (3.2 if solid else 2.4) * (rows := math.ceil(len(fronts) / columns))
        )
        for place, (label, front) in enumerate(fronts.items(), start=1):
            panel: Any = figure.add_subplot(
                rows, columns, place, projection="3d" if solid else None
            )
            panel.set_title(label[:40], fontsize="small")
            if solid:
                panel.scatter(*front.T, s=6, color=self._colour(label))
                panel.auto_scale_xyz(*every.T)
                panel.set(
                    **dict(zip(("xlabel", "ylabel", "zlabel"), block.objectives, strict=True))
                )
                panel.locator_params(nbins=3)
                panel.view_init(25, 45)
                panel.set_box_aspect(None, zoom=0.85)
                panel.tick_params(labelsize="x-small", pad=0)
            else:
                heights = parallel_axes(panel, block.objectives, every)(front)
                panel.plot(heights.T, color=self._colour(label), alpha=0.3, linewidth=0.8)
                panel.tick_params(labelsize="xx-small")

    def convergence(self, axes: Axes) -> None:
        block = self.block
        first = min(run.discoveries[0, 0] for run in block.runs)
        grid = np.linspace(first, block.most, 50 if len(block.objectives) < 4 else 15)

        def progress(run: Result) -> Array:
            alive = (grid >= run.discoveries[0, 0]) & (grid <= 1.02 * run.summary["evaluations"])
            curve = np.full(len(grid), np.inf)
            curve[alive] = [block.share(run.front(spent), _ROUGH) for spent in grid[alive]]
            return curve

        self._bands(axes, grid, progress)
        axes.set(xlabel="evaluations", ylabel="hypervolume of all points so far")

    @property
    def _labels(self) -> list[str]:
        return list(self.shown or self.block.table["variant"][:_MAX_CURVES])

    def _colour(self, label: str) -> Any:
        from matplotlib import colormaps

        place = self.palette.index(label)
        return colormaps["tab20"]((2 * place + place // 10) % 20)  # the ten strong ones first

    def _bands(self, axes: Axes, grid: Array, curve: Callable[[Result], Array]) -> None:
        for label in self._labels:
            curves = np.sort([curve(run) for run in self.block.variants[label].values()], axis=0)
            # Whole curves, since a run that has no value somewhere (inf) cannot be averaged.
            low, median, high = curves[
                np.round(np.array(QUARTILES) / 100 * (len(curves) - 1)).astype(int)
            ]
            colour, high = self._colour(label), np.where(np.isfinite(high), high, np.nan)
            axes.plot(grid, median, drawstyle="steps-post", color=colour, label=label[:70])
            axes.fill_between(grid, low, high, step="post", color=colour, alpha=0.15, linewidth=0)
        axes.legend(fontsize="small")
