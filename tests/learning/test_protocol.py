"""The promised error, and the recommendation, on tables that tempt a search to cheat."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from toys import OnesAndZeros, search

from rbfmo import RBFRegressor, RuleClassifier, load_model
from rbfmo.evolution.problem import Solution
from rbfmo.families.network.regression import Networks
from rbfmo.families.rules.family import RuleLists
from rbfmo.learning.folds import short_search
from rbfmo.learning.protocol import Learning

QUICK = {"generations": 6, "random_state": 0}


def recommended(estimator):
    return estimator.front_[estimator.front_["recommended"]].iloc[0]


def rmse(predicted, actual):
    return float(np.sqrt(np.mean((predicted - actual) ** 2)))


def wave(seed, rows, noise=0.4):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.random((rows, 4)), columns=list("abcd"))
    return X, np.sin(5 * X["a"]) + X["b"] ** 2 + rng.normal(0, noise, rows)


def table(frame, problem, *settings):
    frame.to_csv("t.csv", index=False)
    return (f"problem={problem}", "data.path=t.csv", f"data.target={frame.columns[-1]}", *settings)


@pytest.mark.parametrize(("seed", "folds"), [(0, 0), (1, 0), (2, 0), (0, 5)])
def test_coin_flips_that_are_repeated_get_the_constant(run, seed, folds):
    rng = np.random.default_rng(seed)
    flips = pd.DataFrame(rng.normal(size=(80, 4)).round(3), columns=list("abcd"))
    flips["coin"] = rng.permutation(["heads", "tails"] * 40)
    result = run(
        *table(pd.concat([flips] * 4), "rules", f"data.folds={folds}", "search.generations=30")
    )
    assert result.summary["metrics"]["conditions"] == 0 and "240 rows are copies" in result.out
    assert result.summary["score"] == pytest.approx(0.5, abs=0.08)


def test_a_table_twice_gives_the_model_of_the_table_once():
    X, y = wave(0, 40)
    once = RBFRegressor(**QUICK).fit(X, y)
    twice = RBFRegressor(**QUICK).fit(pd.concat([X, X]), pd.concat([y, y]))
    np.testing.assert_allclose(twice.predict(X), once.predict(X))
    assert twice.model_.promise.error == pytest.approx(once.model_.promise.error)


def test_forty_noisy_rows_get_a_small_model_that_beats_the_mean():
    X, y = wave(99, 2000)
    fits = [RBFRegressor(random_state=0).fit(*wave(seed, 40)) for seed in range(5)]
    sizes = sorted(recommended(fitted)["parameters"] for fitted in fits)
    assert sizes[1] >= 4 and sizes[-1] <= 10  # in a rare draw, a straight line is as good
    assert all(rmse(fitted.predict(X), y) < 0.85 * y.std() for fitted in fits)


@pytest.mark.parametrize("seed", range(2))
def test_thirty_rows_of_63_columns_of_noise_get_the_constant(seed):
    rng = np.random.default_rng(seed)
    fitted = RBFRegressor(random_state=0).fit(rng.normal(size=(30, 63)), rng.normal(size=30))
    assert recommended(fitted)["parameters"] == 1


def test_a_target_of_four_decades_gets_a_range_that_shows_the_doubt(run):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.lognormal(0, 1, (120, 2)), columns=["a", "b"])
    frame["y"] = 100 * frame["a"] ** 1.5 * frame["b"] * rng.lognormal(0, 0.1, 120)
    result = run(*table(frame, "regression"))
    metrics = result.summary["metrics"]
    assert metrics["validation_rmse_high"] > 3 * metrics["validation_rmse"]
    assert "hard to foresee" in result.out


def test_an_ordinary_table_gets_a_narrow_range_that_holds():
    fitted, (X, y) = RBFRegressor(random_state=0).fit(*wave(0, 400)), wave(99, 4000)
    promise = fitted.model_.promise
    assert 0.8 * promise.error < promise.low < rmse(fitted.predict(X), y) < promise.high
    assert promise.high < 1.25 * promise.error
    inside = y.between(*fitted.predict_interval(X).T)
    assert inside.mean() == pytest.approx(0.9, abs=0.04)


def test_both_baselines_are_on_the_same_rows_as_the_model(run):
    x = np.arange(200)
    pd.DataFrame({"x": x[140:], "y": np.where(x[140:] < 150, "low", "high")}).to_csv(
        "new.csv", index=False
    )
    frame = pd.DataFrame({"x": x, "y": np.where(x < 150, "low", "high")})
    result = run(*table(frame, "rules", "data.test_path=new.csv"))
    metrics = result.summary["metrics"]
    assert (metrics["constant_error"], metrics["constant_test_error"]) == pytest.approx(
        (1 / 4, 5 / 6)
    )
    assert metrics["test_error"] == 0 and metrics["linear_test_error"] < 0.2
    assert re.search(r"60 test rows.* has 0, a linear model .* constant 0\.833", result.out)


def test_the_linear_model_is_recommended_where_it_is_best(cli):
    rng = np.random.default_rng(0)
    X, slopes = rng.normal(size=(1060, 35)), rng.normal(size=35)
    y = X @ slopes + rng.normal(0, 0.1, 1060)
    fitted = RBFRegressor(**QUICK).fit(X[:60], y[:60])
    assert recommended(fitted)[["units", "parameters"]].tolist() == [0, 36]
    assert rmse(fitted.predict(X[60:]), y[60:]) < 0.3
    limited = RBFRegressor(max_parameters=10, **QUICK).fit(X[:60], y[:60])
    assert limited.front_["parameters"].max() <= 10


@pytest.mark.parametrize(
    ("kind", "family"), [(RBFRegressor, Networks), (RuleClassifier, RuleLists)]
)
def test_no_search_or_fit_sees_the_rows_that_check_it(kind, family, monkeypatch):
    """Each model notes the rows of its search, and every row that it is asked about."""
    X, y = wave(0, 100)
    X["a"] = np.arange(100.0)
    searched, asked, fit = {}, {}, family.model

    def model(self, genome):
        searched[made := fit(self, genome)] = frozenset(self.rows.inputs[:, 0])
        return made

    def conclude(self, workers, state, folds, real=Learning.conclude):
        for made in (candidate.model for fold in folds for candidate in fold):

            def predict(values, made=made, real=made.forecast):
                asked[searched[made]] = set(values[:, 0])
                return real(values)

            vars(made)["forecast"] = predict
        return real(self, workers, state, folds)

    monkeypatch.setattr(family, "model", model)
    monkeypatch.setattr(Learning, "conclude", conclude)
    kind(**QUICK).fit(X, y if kind is RBFRegressor else y > 0.5)
    assert len(asked) == 5 and frozenset(range(100)) in searched.values()
    assert all(held == set(range(100)) - seen for seen, held in asked.items())
    assert sorted(row for held in asked.values() for row in held) == list(range(100))


@pytest.mark.parametrize("kind", [RBFRegressor, RuleClassifier])
def test_noise_that_large_models_fit_does_not_lower_their_promise(kind):
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(200, 40)), rng.normal(size=200)
    front = kind(random_state=0).fit(X, y if kind is RBFRegressor else y > 0).front_
    smallest, largest = front.iloc[0], front.iloc[-1]
    assert largest["train_error"] < 0.9 * smallest["train_error"]
    assert (
        largest["validation_error"] > 0.9 * smallest["validation_error"] and smallest["recommended"]
    )


def test_a_fold_that_is_stuck_searches_on():
    """A short search often misses one of the wave's five bumps."""
    for seed in range(2):
        rng = np.random.default_rng(seed)
        X = np.column_stack([np.arange(200), rng.random(200)])
        y = X[:, 1] + np.sin(X[:, 0] / 12) + rng.normal(0, 0.02, 200)
        assert RBFRegressor(random_state=seed).fit(X, y).model_.promise.error < 0.04


@pytest.mark.parametrize(("folds", "goal"), [(1, 2.12), (5, 2.52)])
def test_the_fewer_the_folds_the_closer_each_must_come_to_the_final_search(folds, goal):
    """5% of the best error for each fold, and 0.2% of the front's span."""
    front = [Solution(None, (12.0, 1)), Solution(None, (2.0, 9))]
    assert short_search(search(OnesAndZeros()).plan, front, 20, folds).goal == pytest.approx(goal)


def test_a_stuck_sketch_does_not_choose_the_log_link():
    """Friedman's function, on a seed where the first plain sketch misses a term."""
    rng = np.random.default_rng(1)
    X = rng.random((5000, 8))[:3000]
    a, b, c, d, e = X.T[:5]
    y = (
        10 * np.sin(np.pi * a * b)
        + 20 * (c - 0.5) ** 2
        + 10 * d
        + 5 * e
        + rng.normal(0.5, 0.5, 3000)
    )
    fitted = RBFRegressor(generations=0, max_parameters=38, random_state=1).fit(X, y)
    assert fitted.model_.task.link == "identity"


def test_groups_that_can_be_memorised_do_not_flatter_the_promise():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(20), 10)
    X = rng.normal(size=(20, 3))[groups] + rng.normal(0, 0.01, (200, 3))
    y = rng.normal(size=20)[groups] + rng.normal(0, 0.05, 200)
    assert recommended(RBFRegressor(**QUICK).fit(X, y))["validation_error"] < 0.4
    assert recommended(RBFRegressor(**QUICK).fit(X, y, groups))["validation_error"] > 0.8


def test_time_validates_on_later_rows(run):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=200), "x": rng.random(200)})
    frame["y"] = frame["x"] + np.sin(np.arange(200) / 12) + rng.normal(0, 0.02, 200)
    settings = table(
        frame.sample(frac=1, random_state=0),
        "regression",
        "search.generations=15",
        "search.population=24",
    )
    shuffled, later = run(*settings), run(*settings, "data.time=day")
    assert later.summary["score"] > 3 * shuffled.summary["score"] and "later rows" in later.out
    X = frame[["day", "x"]]
    promise = RBFRegressor(**QUICK).fit(X, frame["y"], times=frame["day"]).model_.promise
    assert promise.error > 3 * shuffled.summary["metrics"]["validation_rmse"]


@pytest.mark.parametrize(
    ("column", "message"),
    [("district", "holds text"), ("age", "row 5, column 'age'"), ("same", "2 different times")],
)
def test_a_time_that_cannot_order_the_rows_is_refused(cli, houses, column, message):
    houses.insert(0, "same", 1)
    assert message in cli(*table(houses, "regression", f"data.time={column}")).err


def test_finished_folds_are_not_searched_again(cli, run, houses, monkeypatch):
    settings = table(houses, "regression", "data.folds=4", "problem.max_parameters=12")
    unbroken, searched, real = run(*settings), [], Learning._search_fold

    def search_fold(self, task):
        searched.append(task[0])
        if searched == [0, 1, 2]:
            raise KeyboardInterrupt
        return real(self, task)

    monkeypatch.setattr(Learning, "_search_fold", search_fold)
    quick = ("search.generations=2", "search.population=8", "migration.interval=1", "tracking=none")
    assert (
        cli(*settings, *quick, "engine=serial", "report=false", "hydra.run.dir=broken").code == 130
    )
    assert Path("broken/model.json").exists() and searched == [0, 1, 2, 2, 3]  # two in a hurry
    assert cli("resume", "broken").code == 0 and searched[5:] == [2, 3]
    assert Path("broken/front.csv").read_text() == unbroken.text("front.csv")
    summary = json.loads(Path("broken/summary.json").read_text())
    assert summary["fold_errors"] == unbroken.summary["fold_errors"]
    assert cli("resume", "broken", "search.generations=3").code == 0 and searched[7:] == [
        0,
        1,
        2,
        3,
    ]


def test_a_search_that_runs_out_of_time_is_still_validated(run, houses):
    result = run(*table(houses, "rules", "data.target=district", "search.max_seconds=0.001"))
    assert result.summary["generations"] == 0
    assert load_model(result.path / "model.json").promise.error == pytest.approx(
        result.summary["score"]
    )
