import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn import metrics

from rbfmo import RBFClassifier, RuleClassifier, ScorecardClassifier, load_model
from rbfmo.learning.scores import auc

pytestmark = pytest.mark.usefixtures("two_folds")

KINDS = pytest.mark.parametrize("kind", [RBFClassifier, RuleClassifier, ScorecardClassifier])
QUICK = {"generations": 4, "random_state": 0}


def rare(seed, count):
    """One row in twenty is a fraud, and no row is likelier to be one than not."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.random((count, 3)), columns=list("abc"))
    return X, np.where(rng.random(count) < expit(7 * X["a"] - 8), "fraud", "honest")


@KINDS
def test_a_rare_class_is_ranked_and_balanced_costs_find_it(kind):
    X, y = rare(1, 4000)
    plain = kind(**QUICK).fit(*rare(0, 800))
    assert metrics.roc_auc_score(y == "fraud", plain.predict_proba(X)[:, 0]) > 0.7
    balanced = kind(costs="balanced", **QUICK).fit(*rare(0, 800))
    score = metrics.balanced_accuracy_score(y, balanced.predict(X))
    assert score > 0.74 and 1 - score == pytest.approx(balanced.model_.promise.error, abs=0.07)


@KINDS
def test_no_probability_is_0_or_1_and_the_costs_decide(kind):
    X = np.linspace(0, 1, 200)[:, None]
    fitted = kind(costs={1: {0: 9}}, **QUICK).fit(X, (X[:, 0] > 0.5).astype(int))
    new = np.linspace(-1, 2, 3001)[:, None]
    chances = fitted.predict_proba(new)
    assert 0 < chances.min() < 0.05 and 0.95 < chances.max() < 1
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert (fitted.predict(new) == (chances[:, 1] > 0.1)).all()


@pytest.mark.parametrize("problem", ["classification", "rules", "scorecard"])
def test_a_run_reports_auc_recall_and_precision_beside_logistic_regression(run, problem):
    for seed, name in enumerate(("t.csv", "new.csv")):
        X, y = rare(seed, 600)
        X.assign(y=y).to_csv(name, index=False)
    settings = ("data.path=t.csv", "data.target=y", "data.test_path=new.csv")
    result = run(f"problem={problem}", *settings, "problem.costs=balanced")
    model, figures = load_model(result.path / "model.json"), result.summary["metrics"]
    truth, found = y == "fraud", model.predict(X) == "fraud"
    chances = model.predict_proba(X)[:, model.task.labels.index("fraud")]
    assert [figures[f"test_{name}"] for name in ("auc", "log_loss", "recall", "precision")] == (
        pytest.approx([
            metrics.roc_auc_score(truth, chances),
            metrics.log_loss(truth, chances),
            metrics.recall_score(truth, found),
            metrics.precision_score(truth, found),
        ])
    )  # fmt: skip
    best = metrics.roc_auc_score(truth, X["a"])
    assert figures["linear_test_auc"] == pytest.approx(best, abs=0.03)
    assert "logistic" in result.out and "the rarer class, fraud" in result.out


@given(st.integers(0, 10_000))
def test_auc_with_ties_and_weights_is_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    scores, truth, weights = rng.integers(6, size=40) / 5, np.arange(40) % 3 == 0, rng.random(40)
    expected = metrics.roc_auc_score(truth, scores, sample_weight=weights)
    assert auc(scores, truth, weights) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_a_signal_that_the_linear_model_proves_gets_rules(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(150, 8))
    y = rng.random(150) < expit(X.sum(axis=1))
    assert RuleClassifier(generations=10, random_state=0).fit(X, y).model_.conditions


def test_classes_that_differ_only_in_case_are_one_and_the_run_says_so(cli, run, houses):
    houses["district"] = houses["district"].replace("South", "NORTH")
    houses.to_csv("houses.csv", index=False)
    settings = ("problem=rules", "data.path=houses.csv", "data.target=district")
    result = run(*settings)
    assert "In 'district', these count as one category" in result.out
    assert "<- recommended" in result.out  # whole, in 80 columns
    assert "are one class here" in cli(*settings, "problem.costs={North:{NORTH:5}}").err
