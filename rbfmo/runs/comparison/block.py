"""Variants on the same problem, measured against one reference point and one target front."""

from collections.abc import Callable
from functools import cached_property

import moocore
import numpy as np
import pandas as pd

from rbfmo.arrays import Array
from rbfmo.evolution.indicators import igd_plus, reference_beyond, volume
from rbfmo.runs.comparison.statistics import pairwise
from rbfmo.runs.comparison.variants import Result, Variants

QUARTILES = (25, 50, 75)


class Block:
    def __init__(self, variants: Variants, name: str = "") -> None:
        self.variants, self.name = variants, name
        self.runs = runs = [run for seeds in variants.values() for run in seeds.values()]
        negated = runs[0].summary.get("negated", ())
        self.objectives = ["-" * (n in negated) + n for n in runs[0].summary["objectives"]]
        self._one_scale = all(run.scale == runs[0].scale is not None for run in runs)
        self.points = np.concatenate([run.final for run in runs])
        known = next((run.true_front for run in runs if run.true_front is not None), None)
        self.target = moocore.filter_dominated(self.points) if known is None else known
        self.target_name = "the best of all runs" if known is None else "the true front"
        frame = self.points
        if known is not None:  # as is usual, unless most runs would then score 0
            inside = [(run.final < reference_beyond(known)).all(axis=1).any() for run in runs]
            frame = known if np.mean(inside) > 0.5 else frame
        self.reference = reference_beyond(frame)
        self._box = float(np.prod(self.reference - frame.min(axis=0)))
        spent = [run.summary["evaluations"] for run in runs]
        self.budget, self.most = min(spent), max(spent)

    @property
    def reference_text(self) -> str:
        pairs = zip(self.objectives, self.reference, strict=True)
        return ", ".join(f"{name} {value:.4g}" for name, value in pairs)

    def share(self, points: Array, samples: int = 4096) -> float:
        """Hypervolume, as a share of the box between the best values and the reference."""
        return volume(points, self.reference, samples) / self._box

    def hypervolume(self, run: Result, evaluations: float | None = None) -> float:
        """Of the run's front, or of all that it had found by then."""
        return self.share(run.final if evaluations is None else run.front(evaluations))

    def igd_plus(self, run: Result) -> float:
        return igd_plus(run.final, self.target)

    def measure(self, of: Callable[[Result], float]) -> dict[str, dict[int, float]]:
        return {
            label: {seed: of(run) for seed, run in runs.items()}
            for label, runs in self.variants.items()
        }

    @cached_property
    def indicators(self) -> dict[str, dict[str, dict[int, float]]]:
        return {
            "hypervolume": self.measure(self.hypervolume),
            "igd_plus": self.measure(self.igd_plus),
        }

    @cached_property
    def table(self) -> pd.DataFrame:
        figures = {"score": "score", "evaluations": "evaluations", "seconds": "search_seconds"}
        rows = []
        for label, by_seed in self.variants.items():
            runs = by_seed.values()
            samples = {name: [*values[label].values()] for name, values in self.indicators.items()}
            samples |= {name: [run.summary[key] for run in runs] for name, key in figures.items()}
            row = {"problem": self.name, "variant": label, "runs": len(runs)}
            for name, values in samples.items():
                low, median, high = np.percentile(values, QUARTILES)
                row |= {f"{name}_median": median, f"{name}_iqr": high - low}
            equal = np.median([self.hypervolume(run, self.budget) for run in runs])
            row |= {"equal_hypervolume_median": equal, "equal_evaluations": self.budget}
            row |= {"hypervolume_reference": self.reference_text, "igd_plus_to": self.target_name}
            rows.append({**row, "data": self.runs[0].summary["data_hash"]})
        return pd.DataFrame(rows).sort_values("hypervolume_median", ascending=False, kind="stable")

    def merits(self, indicator: str) -> dict[str, dict[int, float]]:
        """Per variant and seed, signed so that higher is better."""
        sign = -1 if indicator == "igd_plus" else 1
        return {
            label: {seed: sign * value for seed, value in values.items()}
            for label, values in self.indicators[indicator].items()
        }

    @cached_property
    def tests(self) -> dict[str, pd.DataFrame]:
        samples = {"hypervolume": self.merits("hypervolume"), "IGD+": self.merits("igd_plus")}
        if self.most > 1.05 * self.budget:
            samples[f"hypervolume at {self.budget:,} evaluations"] = self.measure(
                lambda run: self.hypervolume(run, self.budget)
            )
        if self._one_scale:
            samples["score"] = self.measure(lambda run: -run.summary["score"])
        return {name: pairwise(sample) for name, sample in samples.items()}
