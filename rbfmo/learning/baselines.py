"""The linear model, against which every family is measured."""

import warnings

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema
from rbfmo.learning.features import Feature, learn_features, scaled
from rbfmo.learning.tasks import Classes, Task

_MAX_ROWS, _MAX_CELLS = 100_000, 5_000_000  # more would change so simple a fit by little
_PENALTIES = np.logspace(-6, 4, 21)


def ridge(schema: Schema, rows: Rows) -> tuple[tuple[Feature, ...], Array]:
    """Return features and their weights, the intercept last. Leave-one-out sets the penalty."""
    from sklearn.linear_model import RidgeCV

    features, inputs, rows = _design(schema, rows)
    if len(rows) < 2:
        return features, np.append(np.zeros(len(features)), rows.target)
    fit = RidgeCV(_PENALTIES).fit(inputs, rows.target)
    return features, np.append(fit.coef_, fit.intercept_)


def linear_predictions(task: Task, schema: Schema, rows: Rows, new: Array) -> Array:
    """Fit ridge or logistic regression to `rows`, and predict for the encoded rows `new`."""
    from sklearn.linear_model import LogisticRegression

    new = schema.unseen_as_missing(new)
    if not isinstance(task, Classes):
        features, weights = ridge(schema, rows)
        return weights @ scaled(features, new)
    features, inputs, rows = _design(schema, rows)
    if np.ptp(rows.target) == 0:
        return np.full(len(new), task.constant(rows))
    with warnings.catch_warnings(action="ignore"):  # that it stopped short of full convergence
        fit = LogisticRegression().fit(inputs, rows.target.astype(int))
    probabilities = np.zeros((len(new), len(task.labels)))
    probabilities[:, fit.classes_] = fit.predict_proba(scaled(features, new)[:-1].T)
    return task.decide(probabilities)


def _design(schema: Schema, rows: Rows) -> tuple[tuple[Feature, ...], Array, Rows]:
    rows = rows.at_most(_MAX_ROWS)
    features = learn_features(schema, rows.inputs)
    rows = rows.at_most(max(_MAX_CELLS // len(features), 3 * len(features)))
    return features, scaled(features, rows.inputs)[:-1].T, rows
