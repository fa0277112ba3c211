import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from rbfmo import ScorecardClassifier, load_model
from rbfmo.data.dataset import Rows
from rbfmo.data.source import DataSource
from rbfmo.data.table import Table
from rbfmo.data.target import read_target
from rbfmo.families.scorecard import operators
from rbfmo.families.scorecard.family import Scorecards

pytestmark = pytest.mark.usefixtures("two_folds")


def patients(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({
        "age": rng.integers(4, 18, rows) * 5,
        "ward": rng.choice(list("pqrstu"), rows),
        "smoker": rng.choice(["no", "yes"], rows, p=[0.7, 0.3]),
        "shoe": rng.normal(42, 3, rows).round(1),
    })  # fmt: skip
    total = 3 * (X["age"] > 65) + 2 * (X["smoker"] == "yes") - 2 * X["ward"].isin(["p", "t"])
    chance = expit(0.8 * total - 2)
    return X, np.where(rng.random(rows) < chance, "ill", "well"), chance


def test_a_planted_card_is_recovered():
    X, y, chance = patients(6000)
    fitted = ScorecardClassifier(max_points=3, random_state=0).fit(X, y)
    card = dict(fitted.model_.card().itertuples(index=False))
    assert card == {"age > 68": 3, "smoker = yes": 2, "ward in {p, t}": -2}
    assert np.abs(fitted.predict_proba(X)[:, 0] - chance).max() < 0.04


def test_a_person_with_the_printed_card_gets_the_models_answer(cli, run):
    X, y, _ = patients(500)
    X.loc[::9, "age"] = np.nan
    X.assign(state=y).to_csv("t.csv", index=False)
    settings = ("problem=scorecard", "data.path=t.csv", "data.target=state")
    result = run(*settings, "problem.costs={ill:{well:4}}", "report=true")
    assert "Recommended scorecard" in result.out and "AUC" in result.text("report.html")
    text, totals = str(load_model(result.path / "model.json")), 0
    for points, name, test, value in re.findall(r"^([-+]\d) if (\w+) (\S+) (.*)", text, re.M):
        assert 1 <= abs(int(points)) <= 5
        among = test in ("=", "in")
        met = X[name].isin(value.strip("{}").split(", ")) if among else X.eval(name + test + value)
        totals += int(points) * met
    risks = {int(t): (float(p), c) for t, p, c in re.findall(r"(-?\d+): (\S+), so (\w+)", text)}
    chances, decisions = zip(*map(risks.get, totals), strict=True)
    scored = pd.read_csv(io.StringIO(cli("predict", result.path / "model.json", "t.csv").out))
    assert scored["points"].tolist() == totals.tolist()
    assert scored["probability_ill"].tolist() == pytest.approx(chances, rel=0.01)
    assert scored["prediction"].tolist() == list(decisions)
    assert ((scored["probability_ill"] > 0.2) == (scored["prediction"] == "ill")).all()


def test_three_classes_are_refused(cli, houses):
    result = cli("problem=scorecard", "data.path=houses.csv", "data.target=district")
    assert "3 classes; use problem=classification" in result.err


@pytest.fixture(scope="module")
def problem():
    X, y, _ = patients(200)
    table, target, values = read_target(Table(X.assign(y=y)), "y", "classification")
    dataset = DataSource(target="y").encode(table, target, Rows(np.empty((200, 0)), values))
    return Scorecards(schema=dataset.schema, rows=dataset.train, max_conditions=4)


@pytest.mark.parametrize("name", ["add_item", "drop_item", "replace_item", "tune_item"])
@given(seed=st.integers(0, 10_000))
def test_mutations_are_repeatable_and_valid(problem, name, seed):
    card = operators.grown_cards(problem, np.random.default_rng(seed))[seed % 5]
    first, second = (
        getattr(operators, name)(card, problem, np.random.default_rng(seed)) for _ in range(2)
    )
    assert first == second == tuple(sorted(set(first))) == problem.decode(problem.encode(first))
    assert abs(len(first) - len(card)) <= 1
