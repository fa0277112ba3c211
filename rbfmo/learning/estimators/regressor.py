"""`RBFRegressor`."""

from __future__ import annotations

from typing import Any, Literal, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import check_array, column_or_1d

from rbfmo.arrays import Array
from rbfmo.data.columns import Column
from rbfmo.data.encoding import encode_column
from rbfmo.data.table import as_table
from rbfmo.learning.estimators.base import FrontEstimator, PerRow
from rbfmo.learning.model import COVERAGE


class RBFRegressor(RegressorMixin, FrontEstimator):  # type: ignore[misc]
    """Evolves RBF networks of every size, and predicts with the recommended one.

    After `fit`, `front_` has one row per model in `models_`, and `model_` is the chosen one.
    Settings left at None follow the data. The result does not depend on `n_jobs`.
    """

    _problem = "regression"

    def __init__(
        self,
        *,
        max_parameters: int | None = None,
        max_units: int | None = None,
        max_interaction: int | None = None,
        link: Literal["auto", "identity", "log"] = "auto",
        keep: bool | list[str] = False,
        population: int | None = None,
        generations: int | None = None,
        max_seconds: float | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.max_parameters = max_parameters
        self.max_units = max_units
        self.max_interaction = max_interaction
        self.link = link
        self.keep = keep
        self.population = population
        self.generations = generations
        self.max_seconds = max_seconds
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any, groups: Any = None, times: Any = None, sample_weight: Any = None
    ) -> Self:
        """The last three act as `data.group`, `data.time` and `data.weight`, one entry per row."""
        table, name = self._table(X, reset=True), str(getattr(y, "name", None) or "target")
        values = check_array(
            column_or_1d(y, warn=True), dtype=np.float64, ensure_2d=False, input_name="y"
        )
        values = encode_column(as_table(values), "x0", Column(name, "number"))  # refuses huge ones
        limits = {
            key: getattr(self, key) for key in ("max_parameters", "max_units", "max_interaction")
        }
        per_row = PerRow(sample_weight, groups, times)
        self._learn(table, Column(name, "number"), values, per_row, link=self.link, **limits)
        return self

    def predict(self, X: Any) -> Array:
        values = self._values(X)
        return self.model_.predict_encoded(values)

    def predict_interval(self, X: Any, coverage: float = COVERAGE) -> Array:
        """(rows, 2): ends between which this share of new targets should lie."""
        values = self._values(X)
        return self.model_.interval(values, self.model_.predict_encoded(values), coverage)

    def gradient(self, X: Any) -> Array:
        """The prediction's derivative by each column of X: see `NetworkModel.gradient`."""
        self._table(X, reset=False)
        return self.model_.gradient(X)

    def select(
        self,
        *,
        max_parameters: int | None = None,
        max_units: int | None = None,
        max_error: float | None = None,
    ) -> Self:
        """Return a copy that uses the most accurate model within the size limits.

        With `max_error`, a validation NRMSE, it uses the smallest model that reaches it.
        """
        return self._select("parameters", max_error, parameters=max_parameters, units=max_units)
