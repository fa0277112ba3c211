"""Warps, the log link, and what happens far from the training rows."""

import io

import numpy as np
import pandas as pd
import pytest
from networks import problem_on

from rbfmo import RBFRegressor
from rbfmo.families.network.network import Network
from rbfmo.families.network.rewarping import rewarp

pytestmark = pytest.mark.usefixtures("two_folds")

QUICK = {"generations": 3, "random_state": 0}


def rmse(predicted, actual):
    return float(np.sqrt(np.mean((predicted - actual) ** 2)))


def test_an_input_of_six_decades_is_learned_as_well_as_its_log():
    rng = np.random.default_rng(0)
    logs, other = rng.uniform(-3, 3, 1400), rng.random(1400)
    X, truth = np.c_[10**logs, other], np.sin(1.5 * logs) + other
    y = truth[:400] + rng.normal(0, 0.05, 400)
    # By the seed, the logged input itself gives 0.007 to 0.022.
    fits = [RBFRegressor(generations=3, random_state=seed).fit(X[:400], y) for seed in range(5)]
    errors = [rmse(fitted.predict(X[400:]), truth[400:]) for fitted in fits]
    assert np.median(errors) < 0.02 and max(errors) < 0.035


def test_the_search_finds_a_log_that_no_skew_gives_away_and_pays_for_it():
    X = np.random.default_rng(0).uniform(1, 50, (100, 2))
    problem = problem_on(X, np.log(X[:, 0]) + X[:, 1] / 20, warp=True)
    plain = Network((), (0, 1))
    warped = rewarp(plain, problem, np.random.default_rng(0))
    assert not problem.empty.warps and [index for index, _ in warped.warps] == [0]
    assert problem.fit(warped).error < 1e-9 < 0.1 < problem.fit(plain).error
    assert (plain.parameters, warped.parameters) == (3, 5)


@pytest.mark.parametrize("power_law", [False, True])
def test_the_link_follows_the_held_out_error(power_law):
    rng = np.random.default_rng(0)
    X, noise = rng.uniform(1, 10, (200, 2)), rng.normal(0, 0.05, 200)
    y = X[:, 0] ** 2 / X[:, 1] * np.exp(noise) if power_law else X.sum(axis=1) + noise
    assert RBFRegressor(**QUICK).fit(X, y).model_.task.link == ("log" if power_law else "identity")


def test_under_a_log_link_the_prediction_is_the_mean_and_not_the_median():
    rng = np.random.default_rng(0)
    X = rng.random((4000, 1))
    y = np.exp(3 * X[:, 0] + rng.normal(0, 0.8, 4000))
    fitted = RBFRegressor(link="log", **QUICK).fit(X, y)
    assert fitted.predict([[0.5]]) == pytest.approx(np.exp(1.5 + 0.8**2 / 2), rel=0.05)


def test_a_log_link_needs_a_positive_target():
    with pytest.raises(ValueError, match=r"log needs a target above 0.* goes down to 0"):
        RBFRegressor(link="log").fit(np.arange(20.0)[:, None] / 2, np.arange(20.0))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_target_keeps_its_sign(sign):
    x = np.linspace(0, 1, 100)[:, None]
    fitted = RBFRegressor(**QUICK).fit(x, sign * x[:, 0])
    assert fitted.predict([[-0.3], [1.3]]) == pytest.approx([0, sign * 1.3], abs=1e-4)
    assert (sign * fitted.predict_interval([[-0.3], [0.0]]) >= 0).all()


def test_far_outside_the_training_range_a_prediction_is_bounded_and_flagged(cli):
    X = pd.DataFrame(np.random.default_rng(0).random((100, 3)), columns=list("abc"))
    X.iloc[:2] = [[0] * 3, [1] * 3]
    fitted = RBFRegressor(**QUICK).fit(X, X @ [1, -1, 0.5])
    fitted.save("model.json")
    pd.DataFrame({"a": [1.25, 1e9, -1e99], "b": 0.5, "c": 0.5}).to_csv("far.csv", index=False)
    scored = pd.read_csv(io.StringIO(cli("predict", "model.json", "far.csv").out))
    assert scored["prediction"].tolist() == pytest.approx([1, 1.25, -0.75], abs=1e-4)
    assert set(scored["warning"]) == {"outside training range: a"}
    assert fitted.gradient([[9, 0.5, 0.5]])[0] == pytest.approx([0, -1, 0.5], abs=1e-4)


def test_under_a_log_link_it_stays_within_five_times_the_targets():
    X = np.random.default_rng(0).random((100, 1))
    y = np.exp(20 * X[:, 0])
    far = RBFRegressor(link="log", **QUICK).fit(X, y).predict([[-9], [9]])
    assert far == pytest.approx([y.min() / 5, y.max() * 5])
