"""From the final front and the folds to each model's error, and the recommendation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from rbfmo.arrays import Mask
from rbfmo.data.dataset import Dataset, Rows
from rbfmo.learning.baselines import Baselines
from rbfmo.learning.calibration import Calibration
from rbfmo.learning.candidates import Candidate, Front, counterpart, measured
from rbfmo.learning.choice import choose, leads
from rbfmo.learning.family import Family, sized
from rbfmo.learning.model import Model
from rbfmo.learning.profile import Profile, profile_of
from rbfmo.learning.promise import Promise
from rbfmo.learning.scores import scores
from rbfmo.learning.tasks import Forecast, Numbers
from rbfmo.learning.validation import HeldOut
from rbfmo.learning.verdict import Comparison, Verdict
from rbfmo.reporting.outcome import Outcome, Section


@dataclass(frozen=True)
class Check:
    """A search's rows, its models, and rows that it never saw."""

    train: Rows
    front: Front
    held: Rows


@dataclass(frozen=True, kw_only=True)
class Learned(Outcome):
    verdict: Verdict  # on the recommended model
    held: tuple[Rows, Forecast]  # by the folds' models that stand for it
    described: Sequence[Section]  # by its family, such as the rules or the card

    def legend(self) -> str:
        error = "a mean cost per row"
        if self.verdict.scale is not None:
            error = "an NRMSE: the RMSE over the target's standard deviation"
        return (
            f"{super().legend()} An error is {error}. The validation error is the one to expect "
            "on new rows. The selection error only serves to choose a model."
        )

    def findings(self) -> Sequence[Section]:
        paragraphs = self.verdict.model.explanation.in_brief()
        return [Section("Findings", "\n".join(paragraphs))] if paragraphs else []


class Conclusion:
    def __init__(
        self,
        family: Family[Any],
        dataset: Dataset,
        front: Front,
        checks: Sequence[Check],
    ) -> None:
        self._family, self._dataset, self._checks = family, dataset, checks
        fold = np.repeat(np.arange(len(checks)), [len(check.held) for check in checks])
        self._held = HeldOut(family.task, Rows.joined([check.held for check in checks]), fold)
        self._baselines = Baselines(family.task, family.schema, [(c.train, c.held) for c in checks])
        by_fold = (self._baselines.forecasts(check.train, check.held.inputs) for check in checks)
        self._rivals = [Forecast.joined(parts) for parts in zip(*by_fold, strict=True)]
        self._candidates, self._as_rival = list(front), {}
        for model, forecast in zip(self._baseline_models(front), self._rivals, strict=True):
            if model:
                self._as_rival[len(self._candidates)] = forecast
                self._candidates.append(measured(family, model, is_baseline=True))
        forecasts = map(self._forecast, range(len(self._candidates)))
        # (candidates, held-out rows)
        self._losses = np.array([family.losses(f, self._held.rows.target) for f in forecasts])
        # A number's errors are shown over its standard deviation.
        numbers, train = isinstance(family.task, Numbers), dataset.train
        self._scale = (train.deviation(train.target) or 1.0) if numbers else None
        self._calibration = Calibration(family.rows, self._held.rows) if numbers else None

    def outcome(self, method: str, *, full_folds: bool) -> Learned:
        """`method` says how the rows were held out."""
        candidates, held = self._candidates, self._held
        chosen, selection = self._choose(candidates, np.ones(len(held.rows), bool))
        # A baseline joins the front only if it is recommended.
        shown = [n for n, c in enumerate(candidates) if not c.is_baseline or n == chosen]
        shown.sort(key=lambda n: candidates[n].size)
        models, rows = {}, {}
        profile = self._profile(
            {column for n in shown for column in candidates[n].model.used_inputs}
        )
        for n in shown:
            forecast = self._forecast(n)
            promise = self._promise(candidates[n], forecast)
            model = candidates[n].model
            models[n] = replace(model, promise=promise, profile=profile.only(model.used_inputs))
            rows[n] = self._row(candidates[n], forecast, promise.error, selection[n])
        forecast, model = self._forecast(chosen), models[chosen]
        fold_errors = self._fold_errors() if full_folds else []
        verdict = Verdict(
            model,
            _compared(model, held.rows, forecast, *self._rivals),
            self._on_test_rows(model),
            method,
            self._scale,
            fold_errors,
        )
        described = self._family.describe(model, held.rows, forecast.predicted)
        return Learned(
            pd.DataFrame(rows.values()).assign(recommended=np.equal(shown, chosen)),
            score=fmean(fold_errors or [rows[chosen]["validation_error"]]),
            models=list(models.values()),
            recommended=shown.index(chosen),
            metrics=rows[chosen] | verdict.metrics(),
            highlights=[*(described or [sized(model)]), *verdict.sections()],
            fold_errors=fold_errors,
            described=described,
            verdict=verdict,
            held=(held.rows, forecast),
        )

    def _fold_errors(self) -> list[float]:
        """Each fold's error at the size that the other folds choose, so that no choice saw it."""
        errors = []
        for fold, check in enumerate(self._checks):
            own = self._held.fold == fold
            others = ~own if len(self._checks) > 1 else own
            candidates = [
                replace(c, estimate=counterpart(c, check.front, len(check.train)).estimate)
                for c in self._candidates
            ]
            chosen, _ = self._choose(candidates, others)
            predicted = self._forecast(chosen).predicted[own]
            errors.append(self._held[own].error(predicted) / (self._scale or 1))
        return errors

    def _choose(self, candidates: Sequence[Candidate], rows: Mask) -> tuple[int, list[float]]:
        """On some of the held-out rows. A linear model that beats the constant shows a signal."""
        held, family = self._held[rows], self._family
        linear, constant = (family.losses(f, self._held.rows.target)[rows] for f in self._rivals)
        signal = leads(held, linear, constant)
        return choose(held, candidates, self._losses[:, rows], len(family.rows), signal=signal)

    def _forecast(self, index: int) -> Forecast:
        """For the held-out rows, by each fold's model that stands for this candidate."""
        if index in self._as_rival:
            return self._as_rival[index]
        candidate = self._candidates[index]
        return Forecast.joined([
            counterpart(candidate, check.front, len(check.train)).model.forecast(check.held.inputs)
            for check in self._checks
        ])  # fmt: skip

    def _baseline_models(self, front: Front) -> tuple[Model | None, Model | None]:
        """The linear model and the constant, fitted to all rows, where they can be recommended."""
        family = self._family
        linear = family.linear(self._baselines.linear(family.rows))
        return linear, None if front[0].is_constant else family.constant()

    def _profile(self, columns: set[int]) -> Profile:
        family = self._family
        return replace(
            profile_of(family.schema, family.rows, columns),
            constant=tuple(family.task.constant(family.rows).tolist()),
            weighted=self._dataset.train.weights is not None,
        )

    def _promise(self, candidate: Candidate, forecast: Forecast) -> Promise:
        rows = self._family.rows
        lacking = 1 - fmean(len(check.train) for check in self._checks) / len(rows)
        # A baseline gains next to nothing from more rows, and no model's drift is cured by them.
        gains = not (candidate.is_baseline or candidate.is_constant) and rows.times is None
        promise = self._held.promise(forecast.predicted, candidate, lacking * gains)
        if self._calibration:
            measured_error = self._held.error(forecast.predicted)
            factor = promise.error / measured_error if measured_error else 1.0
            intervals = self._calibration.intervals(candidate.model, forecast.predicted, factor)
            return replace(promise, intervals=intervals)
        return promise

    def _row(
        self, candidate: Candidate, forecast: Forecast, validation: float, selection: float
    ) -> dict[str, float]:
        task, scale = self._family.task, self._scale or 1
        row = {
            **candidate.model.sizes,
            "train_error": task.error(candidate.train_task_loss) / scale,
            "validation_error": validation / scale,
            **({"validation_rmse": validation} if self._scale else {}),
            "selection_error": selection / scale,
        }
        if isinstance(task, Numbers):
            return row
        held = scores(task, self._family.schema.target, forecast, self._held.rows)
        return row | {f"validation_{name}": held[name] for name in ("log_loss", "auc")}

    def _on_test_rows(self, model: Model) -> Comparison | None:
        if (test := self._dataset.test) is None:
            return None
        rivals = self._baselines.forecasts(self._family.rows, test.inputs)
        return _compared(model, test, model.forecast(test.inputs), *rivals)


def _compared(model: Model, rows: Rows, *forecasts: Forecast) -> Comparison:
    return Comparison(
        len(rows), *(scores(model.task, model.schema.target, f, rows) for f in forecasts)
    )
