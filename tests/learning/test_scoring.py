import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from rbfmo import RBFRegressor, RuleClassifier, ScorecardClassifier, load_model


def month(seed, rows=400):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({
        "load": rng.normal(10, 2, rows),
        "shifts": rng.integers(1, 4, rows),
        "site": rng.choice(["north", "south", "west"], rows, p=[0.6, 0.3, 0.1]),
    })  # fmt: skip
    wear = frame["load"] + 2 * frame["shifts"] + 4 * (frame["site"] == "south")
    frame["wear"] = wear + rng.normal(0, 1, rows)
    return frame.assign(fault=np.where(frame["wear"] > 17, "yes", "no"))


@cache
def fitted(kind):
    frame, target = month(0), "wear" if kind is RBFRegressor else "fault"
    return kind(generations=2, random_state=0).fit(frame.iloc[:, :3], frame[target])


@pytest.fixture
def score(cli):
    def call(kind, frame, *more):
        fitted(kind).save("model.json")
        frame.to_csv("new.csv", index=False)
        result = cli("score", "model.json", "new.csv", "--json", *more)
        assert result.code == 0, result.err
        return json.loads(result.out, parse_constant=pytest.fail)

    return call


def test_a_numbers_figures_are_the_usual_ones(score):
    new, model = month(1), fitted(RBFRegressor)
    new.loc[[0, 1], "wear"] = np.nan, 60
    found, known = score(RBFRegressor, new), new.dropna()
    y, predicted = known["wear"], model.predict(known)
    low, high = model.predict_interval(known).T
    expected = {
        "rows": 399,
        "rmse": metrics.root_mean_squared_error(y, predicted),
        "mae": metrics.mean_absolute_error(y, predicted),
        "max_error": metrics.max_error(y, predicted),
        "r2": metrics.r2_score(y, predicted),
        "coverage": y.between(low, high).mean(),
        "worst_row": 3,
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected)
    assert found["baseline"]["mae"] == pytest.approx((y - month(0)["wear"].mean()).abs().mean())
    assert found["promise"]["error"] == model.model_.promise.error


@pytest.mark.parametrize("kind", [RuleClassifier, ScorecardClassifier])
def test_a_classifiers_figures_are_the_usual_ones(score, kind):
    new, model = month(1).assign(w=np.arange(400) % 3 + 1), fitted(kind)
    found, y, weights = score(kind, new, "data.weight=w"), new["fault"], {"sample_weight": new["w"]}
    chance, accuracy = (
        model.predict_proba(new)[:, 1],
        metrics.accuracy_score(y, model.predict(new), **weights),
    )
    expected = {
        "accuracy": accuracy,
        "cost": 1 - accuracy,
        "auc": metrics.roc_auc_score(y, chance, **weights),
        "log_loss": metrics.log_loss(y, chance, **weights),
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected)
    part, column = ("rule", "rule") if kind is RuleClassifier else ("total", "points")
    counts = {each[part]: each["rows"] for each in found["counts"] if each["rows"]}
    parts = model.model_.reasons(model.model_.encode(new))[column]
    assert counts == pd.Series(parts).value_counts().to_dict()


def test_rows_like_those_of_training_raise_no_alarm(score):
    for seed, rows in enumerate([1, 15, 40, 150, 3000], start=1):
        found = score(RBFRegressor, month(seed, rows))
        assert found["drifted"] == {} and found["promise"]["kept"]


@pytest.mark.parametrize(
    ("column", "change", "words"),
    [
        ("load", lambda cells: cells + 1.5, "% of rows are above"),
        ("load", lambda cells: cells - 1.5, "% of rows are below"),
        ("load", lambda cells: 10 + (cells - 10) / 4, "% in training"),
        ("load", lambda cells: cells.mask(cells.index % 12 == 0, 40), "outside the training range"),
        (
            "load",
            lambda cells: cells.mask(cells.index % 4 == 0),
            "25% of rows are blank, against 0%",
        ),
        ("shifts", lambda cells: cells.clip(2), "100% of rows are above 1, against 6"),
        ("site", lambda cells: cells.replace("south", "west"), "43% of rows are west, against 8%"),
        ("site", lambda cells: cells.replace("west", "east"), "categories that training lacked"),
    ],
)
def test_it_names_the_input_that_has_drifted_and_no_other(score, column, change, words):
    new = month(1)
    drifted = score(RBFRegressor, new.assign(**{column: change(new[column])}))["drifted"]
    assert list(drifted) == [column] and words in drifted[column]


def test_a_broken_promise_is_said(cli, score):
    new = month(1)
    assert not score(RBFRegressor, new.assign(wear=new["wear"] + 1))["promise"]["kept"]
    assert "worse than promised" in cli("score", "model.json", "new.csv").out
    assert not score(RuleClassifier, new.assign(fault="yes"))["promise"]["kept"]


def test_the_training_rows_do_not_keep_a_promise(cli, score):
    def says_so(frame):
        score(RBFRegressor, frame)
        return "look like the training rows" in cli("score", "model.json", "new.csv").out

    trained, new = month(0), month(1)
    assert says_so(trained[::-1]) and says_so(pd.concat([trained, trained]))
    assert not any(says_so(trained.assign(**{name: new[name]})) for name in ("load", "wear"))


def test_intervals_that_fail_break_the_promise_and_a_bias_is_named(cli, score):
    model, new = fitted(RBFRegressor), month(1)
    shift = 1.02 * (model.predict_interval(new)[:, 1] - model.predict(new))
    found = score(RBFRegressor, new.assign(wear=model.predict(new) + shift * (new.index % 3 == 0)))
    assert found["rmse"] < found["promise"]["high"] and not found["promise"]["kept"]
    assert "too low" in cli("score", "model.json", "new.csv").out


def test_a_file_without_the_target_is_refused(cli, score):
    score(RBFRegressor, new := month(1))
    new.drop(columns="wear").to_csv("new.csv", index=False)
    assert "lacks the column 'wear'" in cli("score", "model.json", "new.csv").err


@pytest.mark.parametrize(
    "damage",
    [
        lambda profile: profile["marginals"].pop(),
        lambda profile: profile["marginals"][2]["pairs"].append([7, 0.1]),
        lambda profile: profile["marginals"][0]["pairs"].reverse(),
        lambda profile: profile["correlations"].append([0, 9, 0.5]),
        lambda profile: profile["constant"].clear(),
    ],
)
def test_a_damaged_profile_is_refused(damage):
    stored = fitted(RBFRegressor).model_.to_json()
    damage(stored["profile"])
    Path("model.json").write_text(json.dumps(stored))
    with pytest.raises(ValueError, match="is damaged"):
        load_model("model.json")
