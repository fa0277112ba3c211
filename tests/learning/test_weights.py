import numpy as np
import pandas as pd
import pytest

from rbfmo import RBFClassifier, RBFRegressor, RuleClassifier, ScorecardClassifier, load_model

pytestmark = pytest.mark.usefixtures("two_folds")

KINDS = pytest.mark.parametrize(
    "kind", [RBFRegressor, RBFClassifier, RuleClassifier, ScorecardClassifier]
)


def answers(kind, X, y, weights=None, asked=None):
    fitted = kind(generations=2, population=6, random_state=0)
    fitted.fit(X, y if kind is RBFRegressor else y > 0.5, sample_weight=weights)
    asked = X if asked is None else asked
    return fitted.predict(asked) if kind is RBFRegressor else fitted.predict_proba(asked)[:, 1]


@KINDS
@pytest.mark.parametrize("coarse", [False, True])
def test_a_whole_weight_equals_repeating_the_row(kind, coarse):
    rng = np.random.default_rng(0)
    X = rng.integers(3, size=(80, 2)) / 2 if coarse else rng.random((80, 2))
    y, weights = (X[:, 0] + rng.normal(0, 0.2, 80)).round(1), rng.integers(4, size=80)
    again = rng.permutation(np.repeat(np.arange(80), weights))
    weighted = answers(kind, X, y, weights)
    np.testing.assert_allclose(weighted, answers(kind, X[again], y[again], asked=X), rtol=1e-9)
    assert not np.allclose(weighted, answers(kind, X, y))


@KINDS
def test_the_heavy_rows_decide(kind):
    """Half of the rows say that y rises with x, and half that it falls."""
    rng = np.random.default_rng(0)
    x, rising = rng.random(300), np.arange(300) % 2 == 0
    y, weights = np.where(rising, x > 0.5, x < 0.5) * 1.0, np.where(rising, 0.95, 0.05)
    for own, expected in ((weights, [0.05, 0.95]), (1 - weights, [0.95, 0.05])):
        assert answers(kind, x[:, None], y, own, [[0.2], [0.8]]) == pytest.approx(
            expected, abs=0.15
        )


def test_a_surveys_large_weights_add_no_evidence():
    rng = np.random.default_rng(0)
    X, y = rng.integers(3, size=(300, 4)), rng.integers(2, size=300)
    fitted = RuleClassifier(generations=5, random_state=0)
    assert fitted.fit(X, y, sample_weight=rng.integers(200, 400, 300)).model_.conditions == 0


def test_a_column_of_weights_is_the_estimators_weights_and_no_input(run, houses):
    weights = np.arange(120) % 4 / 2
    houses.assign(w=weights).to_csv("houses.csv", index=False)
    settings = ("data.path=houses.csv", "data.target=price", "data.weight=w")
    result = run("problem=regression", *settings, "migration=periodic", "data.test_path=houses.csv")
    X, y = houses.drop(columns="price"), houses["price"]
    fitted = RBFRegressor(generations=2, population=8, random_state=0).fit(
        X, y, sample_weight=weights
    )
    assert (load_model(result.path / "model.json").predict(X) == fitted.predict(X)).all()
    assert "Dropped 30 of 120 rows, whose weight is 0" in result.out
    error = np.sqrt(np.average((fitted.predict(X) - y) ** 2, weights=weights))
    assert result.summary["metrics"]["test_rmse"] == pytest.approx(error)


@pytest.mark.parametrize(
    ("weights", "name", "message"),
    [
        ([1, 2, -1], "w", "row 4, column 'w': '-1' is a negative weight"),
        ([1, 2, None], "w", "data.weight needs one in each row"),
        ([0, 0, 0], "w", "all weights are zero"),
        ([1, 1, 1], "district", "holds text values"),
        ([1, 1, 1], "price", "is the target"),
    ],
)
def test_bad_weights_are_refused(cli, houses, weights, name, message):
    houses.assign(w=pd.Series(weights * 40)).to_csv("houses.csv", index=False)
    settings = ("problem=regression", "data.path=houses.csv", "data.target=price")
    assert message in cli(*settings, f"data.weight={name}").err


def test_weights_that_leave_one_class_are_refused():
    y = np.arange(40) % 2
    with pytest.raises(ValueError, match="all of one class"):
        RuleClassifier().fit(np.linspace(0, 1, 40)[:, None], y, sample_weight=y)
