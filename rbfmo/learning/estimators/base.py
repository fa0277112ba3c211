"""What the estimators share."""

from __future__ import annotations

import copy
from dataclasses import fields
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import joblib
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from rbfmo.arrays import Array
from rbfmo.config.composition.compose import compose
from rbfmo.config.parts import load_settings, prepare
from rbfmo.data.columns import Column
from rbfmo.data.dataset import Rows
from rbfmo.data.source import DataSource, read_times
from rbfmo.data.table import Table, as_frame, as_table
from rbfmo.errors import UserError
from rbfmo.evolution.engines.processes import Processes
from rbfmo.evolution.plan import Recipe
from rbfmo.learning.family import GIVEN
from rbfmo.learning.protocol import learning


class PerRow(NamedTuple):
    """What `fit` takes beside X and y."""

    sample_weight: Any
    groups: Any
    times: Any


class FrontEstimator(BaseEstimator):  # type: ignore[misc]
    _problem: ClassVar[str]  # the option of the `problem` group whose search this uses

    keep: bool | list[str]
    population: int | None
    generations: int | None
    max_seconds: float | None
    n_jobs: int | None
    random_state: Any

    def export(self, language: str, *, name: str | None = None, float32: bool = False) -> Any:
        """Return the chosen model as source code, or as a workbook's bytes: see `Model.export`."""
        check_is_fitted(self)
        return self.model_.export(language, name=name, float32=float32)

    def explain(self, X: Any = None) -> Any:
        """What the chosen model has found or, for rows, each one's reasons: see `Model.explain`."""
        check_is_fitted(self)
        if X is None:
            return self.model_.explanation
        return self.model_.explain_table(self._table(X, reset=False))

    def save(self, path: str | Path) -> None:
        """Write the chosen model as JSON, for `load_model` and `rbfmo predict`."""
        check_is_fitted(self)
        self.model_.save(path)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _table(self, X: Any, *, reset: bool) -> Table:
        if not reset:
            check_is_fitted(self)
        if (frame := as_frame(X)) is not None:
            X = frame
            if not reset and self.model_.schema.named and as_table(X).named:
                return as_table(X)  # by name, in any order
        elif not _holds_text(X):
            X = check_array(
                X,
                ensure_all_finite="allow-nan",
                ensure_min_samples=2 if reset else 1,
                estimator=self,
            )
        validate_data(self, X, reset=reset, skip_check_array=True)
        return as_table(X)

    def _values(self, X: Any) -> Array:
        table = self._table(X, reset=False)
        return self.model_.schema.encode(table, self.model_.used_inputs)

    def _learn(
        self, table: Table, target: Column, values: Array, per_row: PerRow, **problem: Any
    ) -> None:
        weights, groups, times = per_row
        check_consistent_length(table.frame, values, groups, times)
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        settings = compose(f"problem={self._problem}")
        settings["seed"] = int(seed)
        settings["search"] |= {
            "population": self.population,
            "generations": self.generations,
            "max_seconds": self.max_seconds,
        }
        recipe = load_settings(Recipe, {f.name: settings[f.name] for f in fields(Recipe)}, "")
        kind, arguments = prepare(settings["problem"] | problem, "", GIVEN)
        given = Rows(
            np.empty((len(values), 0)),
            values,
            None if groups is None else pd.factorize(np.asarray(groups), use_na_sentinel=False)[0],
            None if times is None else read_times(as_table({"times": np.asarray(times)}), "times"),
            None if weights is None else _weights(weights, values),
        )
        dataset = load_settings(DataSource, {"keep": self.keep}, "").encode(table, target, given)
        work = learning(kind, arguments, dataset, recipe)
        outcome = work.run(Processes(joblib.effective_n_jobs(self.n_jobs)))
        self.notes_ = list(work.notes)
        self.front_ = outcome.table
        self.models_: list[Any] = list(outcome.models)
        self.model_: Any = self.models_[outcome.recommended or 0]

    def _select(self, size: str, max_error: float | None, **limits: int | None) -> Self:
        """With `max_error`, the smallest model that reaches it; otherwise the most accurate."""
        check_is_fitted(self)
        fitting = self.front_
        for column, limit in {**limits, "validation_error": max_error}.items():
            if limit is not None:
                if not (within := fitting[column] <= limit).any():
                    raise UserError(
                        f"no model has {column} of at most {limit}; "
                        f"the least is {fitting[column].min():.4g}"
                    )
                fitting = fitting[within]
        chosen = copy.copy(self)
        chosen.model_ = self.models_[
            fitting["selection_error" if max_error is None else size].idxmin()
        ]
        return chosen


def _weights(sample_weight: Any, values: Array) -> Array:
    weights: Array = _check_sample_weight(
        sample_weight, values, dtype=np.float64, ensure_non_negative=True
    )
    return weights


def _holds_text(X: Any) -> bool:
    cells = np.asarray(X, object) if isinstance(X, list) else X
    wordy = isinstance(cells, np.ndarray) and cells.ndim == 2 and cells.dtype.kind in "OU"
    return wordy and any(isinstance(cell, str) for cell in cells.flat)
