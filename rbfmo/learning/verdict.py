"""The error to expect, beside the baselines on the same rows, in words and as metrics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import pandas as pd

from rbfmo.learning.model import Model
from rbfmo.learning.promise import Promise
from rbfmo.learning.scores import Scores, positive_class
from rbfmo.learning.tasks import Classes
from rbfmo.reporting.outcome import Section
from rbfmo.text import rounded

_WORTHWHILE = 0.97  # of the better baseline's error
_NOTICED = 0.01  # of the held-out error; a promise that is lower by more needs its reason
_WIDE = 2.0  # times the promised error
_RANKING = {"auc": "AUC", "log_loss": "log loss", "recall": "recall", "precision": "precision"}


@dataclass(frozen=True)
class Comparison:
    """The recommended model and both baselines, on the same rows."""

    rows: int
    model: Scores
    linear: Scores
    constant: Scores


@dataclass(frozen=True)
class Verdict:
    model: Model
    held_out: Comparison
    test: Comparison | None
    method: str  # how the rows were held out
    scale: float | None  # for a number, its standard deviation
    fold_errors: Sequence[float]  # only where each fold had a full search

    @property
    def _promise(self) -> Promise:
        assert self.model.promise
        return self.model.promise

    @property
    def _error(self) -> str:
        return "cost" if self.scale is None else "rmse"

    def metrics(self) -> dict[str, float]:
        """A number's errors are NRMSEs, except those with `rmse` in their names."""
        promise, error = self._promise, self._error
        errors = {
            "validation_low": promise.low,
            "validation_high": promise.high,
            "linear_validation_error": self.held_out.linear[error],
            "constant_error": self.held_out.constant[error],
        }
        rmse = {"validation_rmse_low": promise.low, "validation_rmse_high": promise.high}
        if self.test:
            errors["test_error"] = rmse["test_rmse"] = self.test.model[error]
            errors |= {
                "linear_test_error": self.test.linear[error],
                "constant_test_error": self.test.constant[error],
            }
        folds = {"cross_validation_error": fmean(self.fold_errors)} if self.fold_errors else {}
        if self.scale is not None:
            return {name: value / self.scale for name, value in errors.items()} | rmse | folds
        for rows, comparison in self._comparisons.items():
            for who, own in (("", comparison.model), ("linear_", comparison.linear)):
                errors |= {f"{who}{rows}_{name}": own[name] for name in _RANKING}
        return {name: value for name, value in errors.items() if not pd.isna(value)} | folds

    @property
    def _comparisons(self) -> dict[str, Comparison]:
        return {"validation": self.held_out} | ({"test": self.test} if self.test else {})

    def in_brief(self) -> str:
        task, held = self.model.task, self.held_out
        errors = (self._promise.error, held.linear[self._error], held.constant[self._error])
        own, linear, constant = map(rounded, errors)
        claim = f"it to be off by about {own} (RMSE)"
        if isinstance(task, Classes) and task.counts_errors:
            own, linear, constant = (f"{rounded(100 * error, 2)}%" for error in errors)
            claim = f"it to be wrong in about {own} of cases"
        elif isinstance(task, Classes):
            claim = f"its mistakes to cost about {own} per row"
        return " ".join([
            f"On new rows, expect {claim}. For a linear model that figure is {linear}, and for "
            f"giving every row the same answer it is {constant}.",
            *self._cautions(),
        ])  # fmt: skip

    def sections(self) -> list[Section]:
        sections = [self._expectation()]
        if isinstance(task := self.model.task, Classes):
            sections.append(self._ranking(task))
        if errors := self.fold_errors:
            text = f"Mean error over {len(errors)} folds, each with a full search of its own"
            sections.append(Section("Cross-validation", f"{text}: {fmean(errors):.4g}."))
        return sections

    def _expectation(self) -> Section:
        promise, held = self._promise, self.held_out
        figure = f"a mean cost of {rounded(promise.error)} per row"
        if isinstance(task := self.model.task, Classes) and task.counts_errors:
            figure = f"an error rate of {rounded(promise.error)}"
        elif self.scale is not None:
            figure = (
                f"an RMSE of {rounded(promise.error)} in {self.model.schema.target.name} "
                f"(NRMSE {promise.error / self.scale:.3g})"
            )
        lines = [
            f"On new rows, expect {figure}, probably between {rounded(promise.low)} and "
            f"{rounded(promise.high)}.",
            f"This comes from {held.rows:,} {self.method}. On those, models of this size "
            f"have {self._errors(held)}",
        ]
        if held.model[self._error] - promise.error > _NOTICED * abs(held.model[self._error]):
            lines[-1] += " This model learned from more rows than they did, and should do better."
        lines += self._cautions()
        if self.test:
            lines.append(
                f"On the {self.test.rows:,} test rows, which played no part, the model has "
                f"{self._errors(self.test)}"
            )
        return Section("Error to expect", "\n".join(lines))

    def _cautions(self) -> Iterator[str]:
        promise, held, error = self._promise, self.held_out, self._error
        if self.scale is not None and promise.high > _WIDE * promise.error > 1e-6 * self.scale:
            yield "The error is hard to foresee, because a few rows carry much of the variation."
        if held.model[error] >= _WORTHWHILE * held.constant[error]:
            ranks = (
                self.scale is None
                and held.model["log_loss"] < _WORTHWHILE * held.constant["log_loss"]
            )
            yield (
                "Its decisions gain little or nothing over the constant, but its probabilities do. "
                "To find more of a rare class, set problem.costs=balanced."
                if ranks
                else "The model gains little or nothing over the constant."
            )
        elif held.model[error] >= _WORTHWHILE * held.linear[error] and self.scale is not None:
            yield "The model gains little or nothing over the linear one."

    def _errors(self, comparison: Comparison) -> str:
        model, linear, constant = (
            rounded(own[self._error])
            for own in (comparison.model, comparison.linear, comparison.constant)
        )
        return f"{model}, a linear model {linear} and a constant {constant}."

    def _ranking(self, task: Classes) -> Section:
        table = pd.DataFrame(
            {
                "rows": "held out" if rows == "validation" else rows,
                "model": who,
                **{label: own[name] for name, label in _RANKING.items()},
            }
            for rows, comparison in self._comparisons.items()
            for who, own in (("this one", comparison.model), ("logistic", comparison.linear))
        )
        positive = positive_class(self.model.schema.target)
        text = (
            "AUC, recall and precision are means over the classes."
            if positive is None
            else f"Recall and precision are those of the rarer class, {task.labels[positive]}."
        )
        return Section("Probabilities", text, table)
