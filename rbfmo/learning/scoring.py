"""A stored model on new rows whose targets are known, beside what it promised."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rbfmo.arrays import Array, Indices
from rbfmo.data.dataset import Rows
from rbfmo.learning.drift import drifted
from rbfmo.learning.model import COVERAGE, Model
from rbfmo.learning.profile import profile_of
from rbfmo.learning.scores import Scores, scores
from rbfmo.learning.tasks import Classes, Forecast
from rbfmo.reporting.outcome import Section
from rbfmo.text import rounded

_LEEWAY = 0.05  # of coverage; the intervals were themselves calibrated on a sample


@dataclass(frozen=True)
class Scoring:
    model: Model
    rows: Rows
    numbers: Indices  # of the rows in their file

    def figures(self) -> dict[str, Any]:
        """As JSON can hold them."""
        promise, tally = self.model.promise, self._tally
        figures = {
            "rows": len(self.rows),
            **self._scores,
            "baseline": self._baseline,
            "promise": promise and {
                "error": promise.error, "low": promise.low, "high": promise.high, "kept": self._kept
            },
            "drifted": self._drifted,
        }  # fmt: skip
        if not isinstance(self.model.task, Classes):
            figures |= {"worst_row": self.numbers[self._worst], "coverage": self._coverage}
        return _plain(figures | ({} if tally is None else {"counts": tally.to_dict("records")}))

    def sections(self) -> list[Section]:
        table = pd.DataFrame({
            "measure": list(self._scores),
            "model": self._scores.values(),
            "constant": self._baseline.values(),
        })  # fmt: skip
        lines = [self._on_the_promise(), self._on_the_baseline(), *self._on_the_misses()]
        drift = [f"{name}: {change}." for name, change in self._drifted.items()]
        if not self.model.profile:
            drift.append(
                "This model stores only its inputs' ranges, so no shift within them shows."
            )
        return [
            Section(f"Errors on {len(self.rows):,} rows", "\n".join(lines), table),
            *([] if self._tally is None else [Section("Counts", table=self._tally)]),
            Section("Inputs that have drifted", "\n".join(drift) or "None."),
        ]

    @cached_property
    def _forecast(self) -> Forecast:
        return self.model.forecast(self.rows.inputs)

    @cached_property
    def _scores(self) -> Scores:
        return self._measured(self._forecast)

    @cached_property
    def _baseline(self) -> Scores:
        task, profile = self.model.task, self.model.profile
        constant = profile.constant if profile else task.constant(self.rows)
        return self._measured(task.forecast(np.tile(constant, (len(self.rows), 1))))

    def _measured(self, forecast: Forecast) -> Scores:
        model, rows = self.model, self.rows
        usual = scores(model.task, model.schema.target, forecast, rows)
        if isinstance(model.task, Classes):
            return {"accuracy": rows.mean(forecast.predicted == rows.target), **usual}
        misses, spread = np.abs(self._errors(forecast)), rows.deviation(rows.target)
        r2 = 1 - (usual["rmse"] / spread) ** 2 if np.ptp(rows.target) else math.nan
        return {**usual, "mae": rows.mean(misses), "max_error": float(misses.max()), "r2": r2}

    @property
    def _error(self) -> str:
        return "cost" if isinstance(self.model.task, Classes) else "rmse"

    @cached_property
    def _kept(self) -> bool:
        return self._error_holds and self._intervals_hold

    @property
    def _luck(self) -> float:
        """Two standard errors of a mean over these rows, for a deviation of 1."""
        return 2 * math.sqrt(self.rows.counts @ self.rows.counts) / len(self.rows)

    @property
    def _intervals_hold(self) -> bool:
        least = COVERAGE - _LEEWAY - self._luck * math.sqrt(COVERAGE * (1 - COVERAGE))
        return self._coverage is None or self._coverage >= least

    @cached_property
    def _error_holds(self) -> bool:
        """Whether the error is below the promised range's end, but for the luck of these rows."""
        task, rows = self.model.task, self.rows
        assert self.model.promise
        high, losses = self.model.promise.high, task.losses(self._forecast.predicted, rows.target)
        # The luck is that of rows which keep the promise. Their own spread would excuse any miss.
        promised = high if isinstance(task, Classes) else high**2
        largest = np.abs(task.cost_matrix).max() if isinstance(task, Classes) else 3 * promised
        return rows.mean(losses) <= promised + self._luck * math.sqrt(abs(promised) * largest)

    def _errors(self, forecast: Forecast) -> Array:
        return forecast.predicted - self.rows.target

    @property
    def _worst(self) -> int:
        return int(np.abs(self._errors(self._forecast)).argmax())

    @cached_property
    def _coverage(self) -> float | None:
        if not self.model.has_intervals:
            return None
        low, high = self.model.interval(self.rows.inputs, self._forecast.predicted, COVERAGE).T
        return self.rows.mean((low <= self.rows.target) & (self.rows.target <= high))

    @cached_property
    def _tally(self) -> pd.DataFrame | None:
        return self.model.tally(self.rows)

    @cached_property
    def _drifted(self) -> dict[str, str]:
        return drifted(self.model, self.rows)

    @property
    def _is_training(self) -> bool:
        model, rows, profile = self.model, self.rows, self.model.profile
        return (
            profile is not None
            and len(rows) >= profile.rows  # in training, a row and its copies count once
            and np.allclose(model.task.constant(rows), profile.constant, rtol=1e-9, atol=0)
            and profile_of(model.schema, rows, profile.columns).marginals == profile.marginals
        )

    def _on_the_promise(self) -> str:
        name = {"cost": "mean cost", "rmse": "RMSE"}[self._error]
        text = f"The {name} is {rounded(self._scores[self._error])}."
        if not (promise := self.model.promise):
            return f"{text} This model's file holds no promise to compare it with."
        verdict = "The promise is kept"
        if self._is_training:
            verdict = "These look like the training rows, and only new ones can test that"
        elif not self._error_holds:
            verdict = "That is worse than promised"
        elif not self._intervals_hold:
            verdict = "The promise is not kept, since the intervals fail too often"
        elif self._scores[self._error] > promise.high:
            verdict = "That is higher, but by no more than chance allows on these rows"
        return (
            f"{text} Training promised {rounded(promise.error)}, probably between "
            f"{rounded(promise.low)} and {rounded(promise.high)}. {verdict}."
        )

    def _on_the_baseline(self) -> str:
        rows = "the training rows" if self.model.profile else "these rows"
        text = f"The constant is the one answer that suits {rows} best."
        beaten = self._scores[self._error] < self._baseline[self._error]
        return text if beaten else f"{text} Here the model is no better."

    def _on_the_misses(self) -> list[str]:
        if isinstance(self.model.task, Classes):
            return []
        worst, coverage = self._worst, self._coverage
        lines = [
            f"The worst miss is in row {self.numbers[worst]}: predicted "
            f"{rounded(self._forecast.predicted[worst], 4)}, and it was "
            f"{rounded(self.rows.target[worst], 4)}."
        ]
        errors = self._errors(self._forecast)
        if abs(bias := self.rows.mean(errors)) > 1.5 * self._luck * self.rows.deviation(errors) > 0:
            way = "high" if bias > 0 else "low"
            lines.append(f"On average, the predictions are {rounded(abs(bias))} too {way}.")
        if coverage is not None:
            lines.append(f"The {COVERAGE:.0%} intervals held in {coverage:.1%} of the rows.")
        return lines


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(own) for key, own in value.items()}
    if isinstance(value, list):
        return [*map(_plain, value)]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
