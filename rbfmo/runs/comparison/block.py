"""Variants on the same data, measured against one reference point."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rbfmo.arrays import Array
from rbfmo.evolution.survival import reference_beyond, volume
from rbfmo.runs.comparison.statistics import pairwise
from rbfmo.runs.comparison.variants import Result, Variants

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_CURVES = 10  # more than this cannot be told apart
_QUARTILES = (25, 50, 75)


class Block:
    def __init__(self, variants: Variants) -> None:
        self.variants = variants
        runs = [run for seeds in variants.values() for run in seeds.values()]
        self.objectives: list[str] = runs[0].summary["objectives"]
        self.data_hash: str = runs[0].summary["data_hash"]
        self._one_scale = all(run.scale == runs[0].scale is not None for run in runs)
        self._points = np.concatenate([run.front() for run in runs])
        self.reference = reference_beyond(self._points)
        self._box = float(np.prod(self.reference - self._points.min(axis=0)))
        spent = [run.summary["evaluations"] for run in runs]
        self.budget, self._most = min(spent), max(spent)

    def hypervolume(self, run: Result, evaluations: float = np.inf) -> float:
        """As a share of the box between the best values seen and the reference."""
        return volume(run.front(evaluations), self.reference) / self._box

    def measure(self, of: Callable[[Result], float]) -> dict[str, dict[int, float]]:
        return {
            label: {seed: of(run) for seed, run in runs.items()}
            for label, runs in self.variants.items()
        }

    @cached_property
    def table(self) -> pd.DataFrame:
        rows = []
        for label, by_seed in self.variants.items():
            runs = by_seed.values()
            low, median, high = np.percentile([self.hypervolume(run) for run in runs], _QUARTILES)
            row = {
                "variant": label,
                "runs": len(runs),
                "hypervolume_median": median,
                "hypervolume_iqr": high - low,
            }
            for name, key in (
                ("score", "score"),
                ("evaluations", "evaluations"),
                ("seconds", "search_seconds"),
            ):
                low, median, high = np.percentile([run.summary[key] for run in runs], _QUARTILES)
                row |= {f"{name}_median": median, f"{name}_iqr": high - low}
            row["equal_hypervolume_median"] = np.median(
                [self.hypervolume(run, self.budget) for run in runs]
            )
            rows.append({**row, "equal_evaluations": self.budget, "data": self.data_hash})
        return pd.DataFrame(rows).sort_values("hypervolume_median", ascending=False, kind="stable")

    @cached_property
    def tests(self) -> dict[str, pd.DataFrame]:
        measures: dict[str, Callable[[Result], float]] = {"hypervolume": self.hypervolume}
        if self._most > 1.05 * self.budget:
            measures[f"hypervolume at {self.budget:,} evaluations"] = lambda run: self.hypervolume(
                run, self.budget
            )
        if self._one_scale:
            measures["score"] = lambda run: -run.summary["score"]
        return {name: pairwise(self.measure(of)) for name, of in measures.items()}

    def draw_fronts(self, axes: Axes, labels: list[str] | None = None) -> None:
        """For each value of the second objective, the lowest first objective reached within it."""
        seen = np.unique(self._points[:, 1])
        grid = seen if len(seen) <= 400 else np.linspace(seen[0], seen[-1], 400)

        def attained(run: Result) -> Array:
            front = run.front()
            return np.where(front[:, 1] <= grid[:, None], front[:, 0], np.inf).min(axis=1)

        self._draw_bands(axes, grid, attained, labels)
        axes.set(xlabel=self.objectives[1], ylabel=self.objectives[0])

    def draw_convergence(self, axes: Axes) -> None:
        first = min(
            run.discoveries[0, 0] for runs in self.variants.values() for run in runs.values()
        )
        grid = np.linspace(first, self._most, 50)

        def progress(run: Result) -> Array:
            alive = (grid >= run.discoveries[0, 0]) & (grid <= 1.02 * run.summary["evaluations"])
            return np.array(
                [
                    self.hypervolume(run, g) if on else np.inf
                    for g, on in zip(grid, alive, strict=True)
                ]
            )

        self._draw_bands(axes, grid, progress, None)
        axes.set(xlabel="evaluations", ylabel="hypervolume")

    def _draw_bands(
        self, axes: Axes, grid: Array, curve: Callable[[Result], Array], labels: list[str] | None
    ) -> None:
        for label in labels or self.table["variant"][:_MAX_CURVES]:
            curves = np.sort([curve(run) for run in self.variants[label].values()], axis=0)
            # Whole curves, since a run that has no value somewhere (inf) cannot be averaged.
            low, median, high = curves[
                np.round(np.array(_QUARTILES) / 100 * (len(curves) - 1)).astype(int)
            ]
            axes.plot(grid, median, drawstyle="steps-post", label=label[:70])
            axes.fill_between(
                grid, low, np.where(np.isfinite(high), high, np.nan), step="post", alpha=0.15
            )
        axes.legend(fontsize="small")
