import os

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from rbfmo import RBFClassifier, RBFRegressor, RuleClassifier, ScorecardClassifier, load_model
from rbfmo.families.rules import forest
from rbfmo.learning import lessons

pytestmark = pytest.mark.usefixtures("two_folds")

QUICK = {"generations": 2, "population": 8, "random_state": 0}


@parametrize_with_checks(
    [
        RBFRegressor(generations=0, population=2, max_parameters=8),
        RBFClassifier(generations=0, population=2, max_parameters=9),
        RuleClassifier(generations=3, population=4),
        ScorecardClassifier(generations=1, population=2, max_conditions=3),
    ]
)
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setattr(forest, "_TREES", 5)
    monkeypatch.setattr(lessons, "_ROWS", 100)
    check(estimator)


@pytest.mark.parametrize(
    ("kind", "problem", "target"),
    [(RBFRegressor, "regression", "price"), (RuleClassifier, "rules", "district")],
)
def test_the_command_line_gives_the_same_front(run, houses, kind, problem, target):
    result = run(
        f"problem={problem}",
        "data.path=houses.csv",
        f"data.target={target}",
        "migration=periodic",
        "search.generations=6",
    )
    files = os.listdir()
    X = houses.drop(columns=target)
    estimator = kind(**QUICK | {"generations": 6}).fit(X, houses[target])
    assert result.summary["migrations"] == 1
    assert os.listdir() == files
    pd.testing.assert_frame_equal(estimator.front_, result.front.drop(columns="model"))
    estimator.save("saved.json")
    for path in ("saved.json", result.path / "model.json"):
        assert (load_model(path).predict(X.iloc[:, ::-1]) == estimator.predict(X)).all()


def test_text_columns_in_a_pipeline_and_in_cross_validation(houses):
    pipeline = make_pipeline(FunctionTransformer(), RBFRegressor(**QUICK))
    assert (
        cross_val_score(pipeline, houses.drop(columns="price"), houses["price"], cv=3).min() > 0.95
    )


def test_select_keeps_its_limits_and_leaves_the_original(houses):
    fitted = RBFRegressor(**QUICK).fit(houses.drop(columns="price"), houses["price"])
    front, recommended = fitted.front_, fitted.model_
    small = front[front["parameters"] <= 6]
    assert (
        fitted.select(max_parameters=6).model_ is fitted.models_[small["selection_error"].idxmin()]
    )
    assert len(fitted.select(max_units=1).model_.network.units) <= 1
    assert (
        fitted.select(max_error=0.5).model_
        is fitted.models_[(front["validation_error"] <= 0.5).idxmax()]
    )
    assert fitted.model_ is recommended
    with pytest.raises(ValueError, match="no model has validation_error of at most 0"):
        fitted.select(max_error=0)


def test_the_gradient_matches_finite_differences(houses):
    X = houses.drop(columns="price").dropna().assign(constant=1.0)
    fitted = RBFRegressor(**QUICK).fit(X, houses["price"][X.index])
    gradient = fitted.gradient(X)
    for position, name in enumerate(["area", "age"]):
        ahead, behind = (
            fitted.predict(X.assign(**{name: X[name] + step})) for step in (1e-4, -1e-4)
        )
        np.testing.assert_allclose(gradient[:, position], (ahead - behind) / 2e-4, atol=1e-6)
    assert np.isnan(gradient[:, 2]).all() and not gradient[:, 3].any()


def test_a_small_noise_free_network_is_recovered():
    X = np.random.default_rng(0).random((400, 2))
    y = np.exp(-((X - 0.3) ** 2).sum(axis=1) / 0.04) - np.exp(
        -((X - [0.7, 0.5]) ** 2).sum(axis=1) / 0.09
    )
    fitted = RBFRegressor(generations=4, max_parameters=40, random_state=0).fit(X[:300], y[:300])
    assert np.std(fitted.predict(X[300:]) - y[300:]) < 1e-5 * y.std()


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"max_parameters": 0}, "max_parameters"), ({"population": 1}, "population")],
)
def test_bad_settings_are_named(houses, settings, message):
    with pytest.raises(ValueError, match=message):
        RBFRegressor(**settings).fit(houses[["area"]], houses["price"])


def test_text_in_arrays_durations_periods_and_nullable_classes(houses):
    assert RBFRegressor(**QUICK).fit(
        houses.iloc[:, :3].to_numpy(), houses["price"]
    ).model_.used_inputs == {0, 1, 2}
    X = pd.DataFrame(
        {
            "wait": pd.to_timedelta(range(40), "h"),
            "month": pd.period_range("2020-01", periods=40, freq="M"),
        }
    )
    fitted = RuleClassifier(**QUICK).fit(X, pd.Series([True] * 20 + [False] * 20, dtype="boolean"))
    assert [column.kind for column in fitted.model_.schema.inputs] == ["number", "date"]
    assert fitted.predict(X).dtype == bool
