"""What a study found."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from surrogate.space import Params
from surrogate.trials import Trial


@dataclass(frozen=True)
class Estimate:
    mean: float
    error: float  # the standard error

    @staticmethod
    def of(values: Sequence[float]) -> Estimate:
        return Estimate(
            float(np.mean(values)), float(np.std(values, ddof=1) / np.sqrt(len(values)))
        )

    def __str__(self) -> str:
        return f"{self.mean:.5g} ± {self.error:.2g}"


@dataclass(frozen=True)
class Confirmation:
    """The winner and the starting settings, run on the same fresh seeds."""

    seeds: int
    best: Estimate
    start: Estimate | None = None
    gain: Estimate | None = None  # start minus best

    @staticmethod
    def of(trials: Sequence[Trial]) -> Confirmation | None:
        best, start = (
            {t.seed: t.value for t in trials if t.role == role and t.value is not None}
            for role in ("confirm_best", "confirm_start")
        )
        shared = sorted(best.keys() & start.keys())
        if len(shared) < 2:
            return (
                Confirmation(len(best), Estimate.of(list(best.values()))) if len(best) > 1 else None
            )
        pairs = np.array([(best[seed], start[seed], start[seed] - best[seed]) for seed in shared])
        return Confirmation(len(shared), *map(Estimate.of, pairs.T))

    @property
    def gained(self) -> bool:
        """By a one-sided paired t-test at 5%."""
        return self.gain is not None and bool(
            self.gain.mean > stats.t.ppf(0.95, self.seeds - 1) * self.gain.error
        )


@dataclass(frozen=True)
class Result:
    params: Params
    value: float  # on fresh seeds if confirmed; else as observed or, under noise, as modelled
    trials: list[Trial]
    confirmation: Confirmation | None
    facts: dict[str, float]
    summary: str
