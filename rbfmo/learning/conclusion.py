"""From the final front and the folds to each model's error, and the recommendation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from rbfmo.arrays import Array
from rbfmo.data.dataset import Dataset, Rows
from rbfmo.learning.baselines import linear_predictions, ridge
from rbfmo.learning.candidates import Candidate, Front, counterpart, measured
from rbfmo.learning.choice import choose
from rbfmo.learning.family import Family
from rbfmo.learning.model import Model
from rbfmo.learning.promise import Promise
from rbfmo.learning.tasks import Numbers
from rbfmo.learning.validation import HeldOut
from rbfmo.learning.verdict import Errors, Verdict
from rbfmo.reporting.outcome import Outcome


@dataclass(frozen=True)
class Check:
    """A search's rows, its models, and rows that it never saw."""

    train: Rows
    front: Front
    held: Rows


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
        self._baselines = np.hstack([self._baselines_on(c.train, c.held) for c in checks])
        self._candidates = list(front)
        predictions = list(np.hstack([_at_each_size(check, front) for check in checks]))
        for model, predicted in zip(self._baseline_models(front), self._baselines, strict=True):
            if model:
                self._candidates.append(measured(family, model, is_baseline=True))
                predictions.append(predicted)
        self._predictions = np.array(predictions)  # (candidates, held-out rows)
        # A number's errors are shown over its standard deviation.
        numbers = isinstance(family.task, Numbers)
        self._scale = (float(dataset.train.target.std()) or 1.0) if numbers else None

    def outcome(self, method: str) -> Outcome:
        """`method` says how the rows were held out."""
        candidates, held = self._candidates, self._held
        chosen, selection = choose(held, candidates, self._predictions, len(self._family.rows))
        # A baseline joins the front only if it is recommended.
        shown = [n for n, c in enumerate(candidates) if not c.is_baseline or n == chosen]
        shown.sort(key=lambda n: candidates[n].size)
        promises = {n: self._promise(n) for n in shown}
        models = {n: replace(candidates[n].model, promise=promises[n]) for n in shown}
        rows = {n: self._row(candidates[n], promises[n].error, selection[n]) for n in shown}
        verdict = Verdict(
            promises[chosen],
            _errors(held, self._predictions[chosen], *self._baselines),
            self._test_errors(models[chosen]),
            method,
            self._dataset.schema.target.name,
            self._scale,
        )
        described = self._family.describe(models[chosen], held.rows, self._predictions[chosen])
        return Outcome(
            pd.DataFrame(rows.values()).assign(recommended=np.equal(shown, chosen)),
            score=rows[chosen]["validation_error"],
            models=list(models.values()),
            recommended=shown.index(chosen),
            metrics=rows[chosen] | verdict.metrics(),
            highlights=[described, verdict.section()],
        )

    def fold_errors(self) -> list[float]:
        """Each fold's error at the size that the other folds choose, so that no choice saw it."""
        errors = []
        for fold, check in enumerate(self._checks):
            own = self._held.fold == fold
            others = ~own if len(self._checks) > 1 else own
            chosen, _ = choose(
                self._held[others],
                [
                    replace(c, estimate=counterpart(c, check.front).estimate)
                    for c in self._candidates
                ],
                self._predictions[:, others],
                len(self._family.rows),
            )
            errors.append(
                self._held[own].error(self._predictions[chosen, own]) / (self._scale or 1)
            )
        return errors

    def _baselines_on(self, train: Rows, new: Rows) -> Array:
        """The linear model's predictions, and the constant's."""
        task, schema = self._family.task, self._family.schema
        linear = linear_predictions(task, schema, train, new.inputs)
        return np.array([linear, np.full(len(new), task.constant(train))])

    def _baseline_models(self, front: Front) -> tuple[Model | None, Model | None]:
        """The two, fitted to all rows, where they can be recommended."""
        family, linear, constant = self._family, None, None
        if isinstance(family.task, Numbers):
            linear = family.linear(*ridge(family.schema, family.rows))
        if not front[0].is_constant:
            constant = family.constant(family.task.constant(family.rows))
        return linear, constant

    def _promise(self, index: int) -> Promise:
        candidate, rows = self._candidates[index], self._family.rows
        lacking = 1 - fmean(len(check.train) for check in self._checks) / len(rows)
        # A baseline gains next to nothing from more rows, and no model's drift is cured by them.
        gains = not (candidate.is_baseline or candidate.is_constant) and rows.times is None
        return self._held.promise(self._predictions[index], candidate, lacking * gains)

    def _row(self, candidate: Candidate, validation: float, selection: float) -> dict[str, float]:
        scale = self._scale or 1
        return {
            **candidate.model.sizes,
            "train_error": self._family.task.error(candidate.train_loss) / scale,
            "validation_error": validation / scale,
            **({"validation_rmse": validation} if self._scale else {}),
            "selection_error": selection / scale,
        }

    def _test_errors(self, model: Model) -> Errors | None:
        if (test := self._dataset.test) is None:
            return None
        held = HeldOut(model.task, test, np.zeros(len(test), np.intp))
        baselines = self._baselines_on(self._family.rows, test)
        return _errors(held, model.predict_encoded(test.inputs), *baselines)


def _at_each_size(check: Check, front: Front) -> Array:
    counterparts = [counterpart(candidate, check.front) for candidate in front]
    found = {c: c.model.predict_encoded(check.held.inputs) for c in set(counterparts)}
    return np.array([found[c] for c in counterparts])


def _errors(held: HeldOut, *predictions: Array) -> Errors:
    return Errors(len(held.rows), *map(held.error, predictions))
