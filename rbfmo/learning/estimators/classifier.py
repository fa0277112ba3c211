"""`RuleClassifier`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from rbfmo.arrays import Array
from rbfmo.data.columns import Column
from rbfmo.data.limits import MAX_CLASSES
from rbfmo.errors import UserError
from rbfmo.learning.estimators.base import FrontEstimator


class RuleClassifier(ClassifierMixin, FrontEstimator):  # type: ignore[misc]
    """Evolves ordered rule lists of every size, and predicts with the recommended one.

    `costs[truth][prediction]` is the cost of an answer; an error that is not listed costs 1.
    After `fit`, `front_` has one row per model in `models_`, and `print(model_)` shows the rules.
    """

    _problem = "rules"

    def __init__(
        self,
        *,
        costs: Mapping[Any, Mapping[Any, float]] | None = None,
        max_conditions: int | None = None,
        keep: bool | list[str] = False,
        population: int | None = None,
        generations: int | None = None,
        max_seconds: float | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.costs = costs
        self.max_conditions = max_conditions
        self.keep = keep
        self.population = population
        self.generations = generations
        self.max_seconds = max_seconds
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, times: Any = None) -> Self:
        """`groups` and `times` have one entry per row, and act as `data.group` and `data.time`."""
        table, name = self._table(X, reset=True), str(getattr(y, "name", None) or "target")
        # scikit-learn would turn the classes of a nullable Series into floats.
        y = column_or_1d(y.to_numpy() if isinstance(y, pd.Series) else y, warn=True)
        if pd.isna(y).any():
            raise UserError("y contains NaN or None; drop the rows that have no class")
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if not 2 <= len(self.classes_) <= MAX_CLASSES:
            found = "only one class" if len(self.classes_) == 1 else f"{len(self.classes_)} classes"
            raise UserError(f"y has {found}; allowed: 2 to {MAX_CLASSES}")
        settings = {
            "costs": self.costs,
            "max_conditions": self.max_conditions,
            "labels": self.classes_.tolist(),
        }
        target = Column(name, "text", categories=tuple(map(str, self.classes_)))
        self._learn(table, target, codes.astype(float), groups, times, **settings)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        values = self._values(X)
        return self.classes_[self.model_.predict_encoded(values).astype(int)]

    def predict_proba(self, X: Any) -> Array:
        """The classes' shares among the training rows of the rule that decides each row."""
        values = self._values(X)
        return self.model_.probabilities(values)

    def select(
        self,
        *,
        max_conditions: int | None = None,
        max_rules: int | None = None,
        max_error: float | None = None,
    ) -> Self:
        """Return a copy that uses the list of least `selection_error` within the size limits.

        With `max_error`, a validation cost, it uses the smallest list that reaches it.
        """
        return self._select("conditions", max_error, conditions=max_conditions, rules=max_rules)
