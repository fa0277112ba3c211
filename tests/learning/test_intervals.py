import io
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rbfmo import RBFRegressor, load_model

QUICK = {"generations": 3, "random_state": 0}


def rows(seed, count):
    """The noise grows with b, and no row has an a between 0.4 and 0.6."""
    rng = np.random.default_rng(seed)
    a, b = rng.random((2, count))
    X = pd.DataFrame({"a": 0.8 * a + 0.2 * (a > 0.5), "b": b})
    return X, 4 * X["a"] + b - 2 + rng.normal(0, 0.02 + 0.2 * b)


@cache
def fitted():
    return RBFRegressor(**QUICK).fit(*rows(0, 1000))


def held(model, X, y, coverage=0.9):
    low, high = model.predict_interval(X, coverage).T
    return (low <= y) & (y <= high)


@pytest.mark.parametrize("coverage", [0.5, 0.9, 0.98])
def test_intervals_hold_their_share_of_new_rows(coverage):
    assert held(fitted(), *rows(1, 5000), coverage).mean() == pytest.approx(coverage, abs=0.03)


def test_they_follow_the_noise():
    X, y = rows(1, 5000)
    shares = held(fitted(), X, y).groupby(pd.qcut(X["b"], 3)).mean()
    assert shares.tolist() == pytest.approx([0.9] * 3, abs=0.05)


@pytest.mark.parametrize("a", [0.5, 1.2, np.nan], ids=["gap", "beyond", "blank"])
def test_they_widen_where_the_model_knows_less(a):
    ends = fitted().predict_interval(pd.DataFrame({"a": [0.3, a], "b": 0.3}))
    usual, doubtful = ends[:, 1] - ends[:, 0]
    assert doubtful > 2 * usual


def test_under_a_log_link_they_are_relative():
    rng = np.random.default_rng(0)
    X = rng.random((1000, 1))
    model = RBFRegressor(**QUICK).fit(X, np.exp(9 * X[:, 0] + rng.normal(0, 0.2, 1000)))
    low, high = model.predict_interval([[0.1], [0.9]]).T
    assert np.log(high / low) == pytest.approx([2 * 1.645 * 0.2] * 2, rel=0.15)


def test_the_file_and_the_command_give_the_same(cli):
    fitted().save("model.json")
    (X := rows(1, 20)[0]).to_csv("new.csv", index=False)
    for coverage, option in ((0.9, ()), (0.5, ("--coverage", 0.5))):
        expected = fitted().predict_interval(X, coverage=coverage)
        scored = pd.read_csv(io.StringIO(cli("predict", "model.json", "new.csv", *option).out))
        np.testing.assert_allclose(scored[["low", "high"]], expected)
        assert (load_model("model.json").predict_interval(X, coverage) == expected).all()
    assert "below 1" in cli("predict", "model.json", "new.csv", "--coverage", 90).err


def test_a_model_without_intervals_says_so(cli):
    old = Path(__file__).parents[1] / "fixtures" / "version_1"
    arguments = ("predict", old / "network/model.json", old / "table.csv")
    assert "low" not in pd.read_csv(io.StringIO(cli(*arguments).out))
    assert "has no intervals" in cli(*arguments, "--coverage", 0.5).err


def test_without_noise_the_intervals_follow_each_models_own_misses():
    X = np.random.default_rng(0).random((12_000, 5))
    y = np.sin(5 * X[:, 0]) * X[:, 1] + X[:, 2:].sum(axis=1)
    fitted = RBFRegressor(max_parameters=25, generations=0, random_state=0).fit(X[:8000], y[:8000])
    for model in fitted.models_:
        low, high = model.predict_interval(X[8000:]).T
        assert np.mean((low <= y[8000:]) & (y[8000:] <= high)) > 0.87
