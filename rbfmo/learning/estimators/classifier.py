"""The classifiers: networks, rule lists and scorecards."""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags, assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from rbfmo.arrays import Array
from rbfmo.data.columns import Column
from rbfmo.data.limits import MAX_CLASSES
from rbfmo.errors import UserError
from rbfmo.learning.estimators.base import FrontEstimator, PerRow
from rbfmo.learning.tasks import Costs


class FrontClassifier(ClassifierMixin, FrontEstimator):  # type: ignore[misc]
    _limits: ClassVar[tuple[str, ...]]  # the settings that go to the problem, beside `costs`

    costs: Costs | None

    def fit(
        self, X: Any, y: Any, groups: Any = None, times: Any = None, sample_weight: Any = None
    ) -> Self:
        """The last three act as `data.group`, `data.time` and `data.weight`, one entry per row."""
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
        settings = {key: getattr(self, key) for key in ("costs", *self._limits)}
        settings["labels"] = self.classes_.tolist()
        target = Column(name, "text", categories=tuple(map(str, self.classes_)))
        per_row = PerRow(sample_weight, groups, times)
        self._learn(table, target, codes.astype(float), per_row, **settings)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of least expected cost."""
        values = self._values(X)
        return self.classes_[self.model_.predict_encoded(values).astype(int)]

    def predict_proba(self, X: Any) -> Array:
        """(rows, classes), in the order of `classes_`. The costs play no part in them."""
        values = self._values(X)
        return self.model_.expected(values)


class RBFClassifier(FrontClassifier):
    """Evolves RBF networks of every size under the logistic loss, and uses the recommended one.

    `costs[truth][prediction]` is the cost of an answer; an error that is not listed costs 1, and
    "balanced" makes every class count the same. `front_` has one row per model in `models_`.
    """

    _problem = "classification"
    _limits = ("max_parameters", "max_units", "max_interaction")

    def __init__(
        self,
        *,
        costs: Costs | None = None,
        max_parameters: int | None = None,
        max_units: int | None = None,
        max_interaction: int | None = None,
        keep: bool | list[str] = False,
        population: int | None = None,
        generations: int | None = None,
        max_seconds: float | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.costs = costs
        self.max_parameters = max_parameters
        self.max_units = max_units
        self.max_interaction = max_interaction
        self.keep = keep
        self.population = population
        self.generations = generations
        self.max_seconds = max_seconds
        self.n_jobs = n_jobs
        self.random_state = random_state

    def select(
        self,
        *,
        max_parameters: int | None = None,
        max_units: int | None = None,
        max_error: float | None = None,
    ) -> Self:
        """Return a copy that uses the network of least `selection_error` within the size limits.

        With `max_error`, a validation cost, it uses the smallest network that reaches it.
        """
        return self._select("parameters", max_error, parameters=max_parameters, units=max_units)


class RuleClassifier(FrontClassifier):
    """Evolves ordered rule lists of every size, and predicts with the recommended one.

    `costs` and `front_` are as in `RBFClassifier`. `print(model_)` shows the rules.
    """

    _problem = "rules"
    _limits = ("max_conditions",)

    def __init__(
        self,
        *,
        costs: Costs | None = None,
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


class ScorecardClassifier(FrontClassifier):
    """Evolves scorecards for two classes: conditions with whole points, and each total's risk.

    `costs` and `front_` are as in `RBFClassifier`. `print(model_)` shows the card.
    """

    _problem = "scorecard"
    _limits = ("max_conditions", "max_points")

    def __init__(
        self,
        *,
        costs: Costs | None = None,
        max_conditions: int | None = None,
        max_points: int | None = None,
        keep: bool | list[str] = False,
        population: int | None = None,
        generations: int | None = None,
        max_seconds: float | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.costs = costs
        self.max_conditions = max_conditions
        self.max_points = max_points
        self.keep = keep
        self.population = population
        self.generations = generations
        self.max_seconds = max_seconds
        self.n_jobs = n_jobs
        self.random_state = random_state

    def select(self, *, max_conditions: int | None = None, max_error: float | None = None) -> Self:
        """Return a copy that uses the card of least `selection_error` within the size limit.

        With `max_error`, a validation cost, it uses the smallest card that reaches it.
        """
        return self._select("conditions", max_error, conditions=max_conditions)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
