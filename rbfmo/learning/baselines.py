"""The linear model and the constant, against which every family is measured."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from rbfmo.arrays import Array
from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema
from rbfmo.learning.features import Feature, learn_features, scaled
from rbfmo.learning.linear_fits import logistic, ridge
from rbfmo.learning.tasks import Classes, Forecast, Numbers, Task, log_losses

_MAX_ROWS, _MAX_CELLS = 100_000, 5_000_000  # more would change so simple a fit by little
_RIDGE_PENALTIES = np.logspace(-6, 4, 21)
_LOGISTIC_PENALTIES = (100.0, 20.0, 4.0, 0.5, 0.03)
_TUNING_ROWS = 3_000
_NEVER = -30.0  # the score of a class that the rows lack


@dataclass(frozen=True, eq=False)
class Linear:
    task: Task
    features: tuple[Feature, ...]
    weights: Array  # (features + 1, 1 or classes), the intercepts last

    def forecast(self, schema: Schema, inputs: Array) -> Forecast:
        scores = scaled(self.features, schema.unseen_as_missing(inputs)).T @ self.weights
        outputs = special.softmax(scores, axis=1) if isinstance(self.task, Classes) else scores
        return self.task.forecast(self.task.expected(outputs))


class Baselines:
    """Ridge regression, whose penalty leave-one-out sets, or logistic regression.

    The latter's penalty is the best on `checks`: pairs of training rows and held-out rows.
    """

    def __init__(self, task: Task, schema: Schema, checks: Sequence[tuple[Rows, Rows]]) -> None:
        self._task, self._schema, self._penalty = task, schema, 0.0
        if isinstance(task, Classes):
            losses = np.zeros(len(_LOGISTIC_PENALTIES))
            for train, held in checks:
                path = self._logistic(train.at_most(_TUNING_ROWS), _LOGISTIC_PENALTIES)
                held = held.at_most(_TUNING_ROWS)
                forecasts = (linear.forecast(schema, held.inputs) for linear in path)
                losses += [held.mean(log_losses(f.probabilities, held.target)) for f in forecasts]
            self._penalty = _LOGISTIC_PENALTIES[int(np.argmin(losses))]

    def linear(self, rows: Rows) -> Linear:
        if isinstance(self._task, Classes):
            return next(self._logistic(rows, [self._penalty]))
        return self._ridge(rows)

    def forecasts(self, rows: Rows, inputs: Array) -> tuple[Forecast, Forecast]:
        """The linear model's and the constant's for `inputs`, once they are fitted to `rows`."""
        constant = np.tile(self._task.constant(rows), (len(inputs), 1))
        return self.linear(rows).forecast(self._schema, inputs), self._task.forecast(constant)

    def _ridge(self, rows: Rows) -> Linear:
        task = Numbers.on(rows)
        features, inputs, rows = _design(self._schema, rows)
        weights = np.append(np.zeros(len(features)), rows.target[0])
        if len(rows) > 1:
            weights = ridge(inputs, rows.target, rows.counts, _RIDGE_PENALTIES)
        return Linear(task, features, weights[:, None])

    def _logistic(self, rows: Rows, penalties: Sequence[float]) -> Iterator[Linear]:
        features, inputs, rows = _design(self._schema, rows)
        present, codes = np.unique(rows.target.astype(int), return_inverse=True)
        for fitted in logistic(inputs, codes, rows.counts, penalties):
            weights = np.zeros((len(features) + 1, len(self._schema.target.categories)))
            weights[-1] = _NEVER
            weights[:, present] = fitted
            yield Linear(self._task, features, weights)


def _design(schema: Schema, rows: Rows) -> tuple[tuple[Feature, ...], Array, Rows]:
    rows = rows.at_most(_MAX_ROWS)
    features = learn_features(schema, rows)
    rows = rows.at_most(max(_MAX_CELLS // len(features), 3 * len(features)))
    return features, scaled(features, rows.inputs)[:-1].T, rows
