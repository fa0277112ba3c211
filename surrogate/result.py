"""What a study found."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import stats

from surrogate.goals import Goals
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
    """On a front, `params` are its most balanced trial's, and `value` is the first objective."""

    params: Params
    value: float  # on fresh seeds if confirmed; else as observed or, under noise, as modelled
    trials: list[Trial]
    summary: str
    front: list[Trial]  # by the first objective, best first; empty if no trial is feasible
    confirmation: Confirmation | None = None
    facts: dict[str, float] = field(default_factory=dict)


def single_result(
    trials: Sequence[Trial],
    best: Trial,
    value: float,
    how: str,
    confirming: Sequence[Trial],
    start: Params | None,
) -> Result:
    params, lines = best.params, [f"Value: {value:.5g}, {how}."]
    if confirmation := Confirmation.of(confirming):
        params, value = confirming[0].params, confirmation.best.mean
        lines = [
            f"The search's best, on {confirmation.seeds} fresh seeds: "
            f"{confirmation.best} (mean ± standard error)."
        ]
    if confirmation and confirmation.start and start is not None:
        lines.append(
            f"Starting settings, on the same seeds: {confirmation.start}. Gain: "
            f"{confirmation.gain}."
        )
        if not confirmation.gained:
            lines.append("Tuning gained nothing that these seeds can show.")
        if confirmation.start.mean <= value:
            params, value = start, confirmation.start.mean
            lines.append("The starting settings are kept.")
    elif params == start:
        lines.append("Tuning gained nothing: these are the starting settings.")
    summary = "\n".join([f"Best settings: {_spelled(params) or 'those of the start'}", *lines])
    front = [trial for trial in (best, *trials) if trial.params == params][:1]
    return Result(dict(params), value, list(trials), summary, front, confirmation)


def front_result(goals: Goals, trials: Sequence[Trial], observed: Sequence[Trial]) -> Result:
    values = goals.values([trial.outputs for trial in observed])
    if not len(rows := goals.front(values)):
        return Result({}, math.nan, list(trials), "No trial kept the constraints.", [])
    points = values[rows, : goals.count]
    spans = np.ptp(points, axis=0)
    shortfalls = (points - points.min(axis=0)) / np.where(spans > 0, spans, 1)
    best = observed[rows[np.linalg.norm(shortfalls, axis=1).argmin()]]
    outputs = best.outputs or {}
    lines = [f"Best settings: {_spelled(best.params)}", f"Outputs: {_spelled(outputs)}"]
    if len(rows) > 1:
        lines.append(f"They are the most balanced of {len(rows)} trials on the front.")
    if infeasible := int((~goals.feasible(values)).sum()):
        lines.append(f"{infeasible} of {len(trials)} trials broke a constraint.")
    front = [observed[row] for row in rows]
    return Result(dict(best.params), outputs[goals.names[0]], list(trials), "\n".join(lines), front)


def _spelled(params: Params) -> str:
    return " ".join(
        f"{name}={value:.5g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in params.items()
    )
