import numpy as np
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import KFold, StratifiedKFold

from rbfmo.data.dataset import Rows
from rbfmo.learning.linear_fits import logistic, ridge
from rbfmo.learning.splits import split


@pytest.mark.parametrize("shape", [(80, 3), (40, 25), (12, 30)])
def test_ridge_is_that_of_scikit_learn(shape):
    rng = np.random.default_rng(0)
    X, counts = rng.normal(size=shape), rng.uniform(0.2, 2, shape[0])
    y, penalties = 5 + X[:, 0] + rng.normal(size=len(X)), np.logspace(-3, 4, 15)
    theirs = RidgeCV(penalties).fit(X, y, counts)
    expected = [*theirs.coef_, theirs.intercept_]
    np.testing.assert_allclose(ridge(X, y, counts, penalties), expected, atol=1e-8)


@pytest.mark.parametrize("classes", [2, 4])
def test_logistic_regression_is_that_of_scikit_learn(classes):
    rng = np.random.default_rng(0)
    X, counts = rng.normal(size=(200, 5)), rng.uniform(0.2, 2, 200)
    y = np.argmax(X[:, :classes] + rng.normal(size=(200, classes)), axis=1)
    for penalty, weights in zip((20, 0.5), logistic(X, y, counts, (20, 0.5)), strict=True):
        expected = LogisticRegression(C=1 / penalty).fit(X, y, counts).predict_proba(X)
        found = softmax(X @ weights[:-1] + weights[-1], axis=1)
        np.testing.assert_allclose(found, expected, atol=2e-3)


@pytest.mark.parametrize("kind", [KFold, StratifiedKFold])
def test_folds_are_those_of_scikit_learn(kind):
    target = np.random.default_rng(0).choice([2.0, 0.0, 1.0], 103, p=[0.6, 0.3, 0.1])
    rows = Rows(np.zeros((103, 1)), target)
    theirs = kind(5, shuffle=True, random_state=int(np.random.default_rng(7).integers(2**32)))
    ours = split(rows, stratified=kind is StratifiedKFold, folds=5, seed=7)
    assert [held.tolist() for _, held in ours] == [
        held.tolist() for _, held in theirs.split(rows.inputs, target)
    ]
