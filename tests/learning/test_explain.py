import io
import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from known_models import known

from rbfmo import RBFClassifier, RBFRegressor, RuleClassifier, apply, case, cell, load_model
from rbfmo.learning.explaining.shapes import stretches

pytestmark = pytest.mark.usefixtures("two_folds")

FIXTURES = Path(__file__).parents[1] / "fixtures" / "version_1"
GRID = np.linspace(0, 1, 101)


@cache
def planted():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((500, 5)), columns=["junk1", "a", "step", "b", "junk2"])
    y = 2 * (X["step"] > 0.6) + 8 * (X["a"] - 0.5) * (X["b"] - 0.5) + rng.normal(0, 0.2, 500)
    return X, y.rename("y")


@cache
def mixed():
    rng = np.random.default_rng(1)
    X = pd.DataFrame({
        "size": rng.lognormal(0, 1.5, 300),
        "year": rng.integers(2015, 2025, 300),
        "kind": rng.choice(["p", "q", "r"], 300),
    })  # fmt: skip
    bend = np.log(X["size"]) * (1 + (X["kind"] == "p")) + np.sin(X["year"] / 2)
    return X, (bend + rng.normal(0, 0.1, 300)).rename("y")


@cache
def fitted(kind, **settings):
    X, y = mixed()
    target = np.exp(y / 3) if settings.get("link") else y
    target = target if kind is RBFRegressor else np.digitize(y, [-1, 1]).astype(str)
    limit = {} if kind is RuleClassifier else {"max_parameters": 35}
    return kind(generations=1, random_state=0, **settings | limit).fit(X, target)


def test_it_shows_a_step_and_an_interaction_and_ranks_useless_inputs_last(cli):
    RBFRegressor(generations=3, random_state=0).fit(*planted()).save("model.json")
    text = cli("explain", "model.json").out
    place, height = re.search(r"1\. step .*near (\S+) .* jumps by ([\d.]+)", text).groups()
    assert (float(height), float(place)) == (
        pytest.approx(2, abs=0.3),
        pytest.approx(0.6, abs=0.02),
    )
    assert re.findall(r"(\w+) and (\w+) act together", text)[0] in (("a", "b"), ("b", "a"))
    assert "(on average; it depends on b)" in text
    table = load_model("model.json").explain().importance
    assert set(table["input"][3:]) == {"junk1", "junk2"} and table["share"][3:].sum() < 0.01


def test_sizes_and_interactions_are_those_of_the_formula():
    inputs = np.random.default_rng(0).normal(size=(4000, 4))
    found = known(3 * cell(2) + 2 * cell(0) * cell(1), inputs).explain()
    sizes = found.importance.set_index("input")["size"]
    assert sizes[["x2", "x0", "x1", "x3"]].tolist() == pytest.approx([3, 2, 2, 0], rel=0.1)
    (pair,) = found.interactions.itertuples()
    assert {pair.input, pair.other} == {"x0", "x1"} and pair.share == pytest.approx(4 / 13, rel=0.2)
    curve = found.effects["x2"]["y"]
    np.testing.assert_allclose(np.diff(curve), 3 * np.diff(curve.index), atol=1e-9)


def test_a_threshold_is_named_as_the_model_has_it():
    model = known(3 * (cell(0) > 0.4321), np.random.default_rng(0).random((500, 1)))
    assert model.explain().importance["effect"][0] == "near 0.432 the prediction jumps by 3"


def test_a_common_blank_has_an_effect_of_its_own():
    inputs = np.append(np.linspace(0, 1, 80), [np.nan] * 20)[:, None]
    model = known(case([(apply("missing", cell(0)), 7)], cell(0)), inputs)
    assert model.explain().importance["effect"][0].endswith("with a blank it is 7")


def test_made_up_rows_keep_shares_blanks_and_correlations():
    rng = np.random.default_rng(0)
    x = rng.normal(size=3000)
    rare = np.where(rng.random(3000) < 0.99, 0, rng.random(3000))
    inputs = np.column_stack([x, np.exp(-x + rng.normal(0, 0.3, 3000)), rare, rng.random(3000)])
    inputs[::5, 3] = np.nan
    rows = known(cell(0) + cell(1) + cell(2) + cell(3), inputs).profile.made_up(1000, 4)
    assert np.corrcoef(rows[:, 0], np.log(rows[:, 1]))[0, 1] == pytest.approx(-0.96, abs=0.02)
    assert np.mean(rows[:, 2] > 0) == pytest.approx(np.mean(rare > 0), abs=0.001)
    assert np.isnan(rows[:, 3]).mean() == 0.2


@pytest.mark.parametrize(
    ("heights", "expected"),
    [
        (2 * GRID, [(0, 1, 2)]),
        (-1.0 * (GRID > 0.304), [(0.305, 0.305, -1)]),
        (np.abs(GRID - 0.5), [(0, 0.5, -0.5), (0.5, 1, 0.5)]),
        (np.minimum(GRID, 0.4), [(0, 0.4, 0.4)]),
        (np.log(GRID + 0.01), [(0, 1, np.log(101))]),
        (1.0 * (np.abs(GRID - 0.5) < 0.205), [(0.295, 0.295, 1), (0.705, 0.705, -1)]),
        (0 * GRID, []),
    ],
    ids=["line", "drop", "valley", "ramp", "log", "plateau", "level"],
)
def test_curves_are_cut_into_their_stretches(heights, expected):
    found = stretches(GRID, heights, GRID, 0)
    assert len(found) == len(expected)
    np.testing.assert_allclose(np.ravel(found), np.ravel(expected), atol=0.03)


@given(st.lists(st.integers(-5, 5), min_size=6, max_size=40))
def test_any_curve_has_stretches_in_order_and_within_its_range(heights):
    points = np.arange(len(heights), dtype=float)
    found = stretches(points, np.array(heights, float), points, 0)
    ends = [end for each in found for end in each[:2]]
    assert ends == sorted(ends) and bool(found) == (len(set(heights)) > 1)
    assert all(0 < abs(each.change) <= np.ptp(heights) for each in found)


def test_reasons_are_shapley_values():
    inputs = np.random.default_rng(0).choice([-1.0, 1.0], (4000, 3))
    model = known(5 * cell(2) + 2 * cell(0) * cell(1) + 7, inputs)
    found = model.explain(np.array([[1.0, 1.0, -1.0]])).iloc[0]
    parts = found[["baseline", "from_x0", "from_x1", "from_x2"]].tolist()
    assert parts == pytest.approx([7, 1, 1, -5], abs=0.35)
    assert found["main_reasons"].startswith("x2 = -1: -")


@pytest.mark.parametrize("kind", [RBFRegressor, RBFClassifier, RuleClassifier])
def test_reasons_add_up_for_any_row_alone_or_among_others(cli, kind):
    model, rows = fitted(kind), mixed()[0].head(12).astype({"kind": object})
    rows.loc[0, "size"], rows.loc[1, "kind"], rows.loc[2, "kind"] = np.nan, None, "new"
    model.save("model.json")
    rows.to_csv("rows.csv", index=False)
    table = pd.read_csv(io.StringIO(cli("explain", "model.json", "rows.csv").out))
    expected = (
        model.predict(rows) if kind is RBFRegressor else model.predict_proba(rows).max(axis=1)
    )
    np.testing.assert_allclose(table.filter(regex="^(baseline|from_)").sum(axis=1), expected)
    assert (
        table["warning"]
        .fillna("")
        .equals(
            pd.read_csv(io.StringIO(cli("predict", "model.json", "rows.csv").out))[
                "warning"
            ].fillna("")
        )
    )
    alone = model.explain(rows.iloc[[5]]).filter(like="from_")
    np.testing.assert_allclose(alone.iloc[0], table.filter(like="from_").iloc[5], atol=1e-12)


@pytest.mark.parametrize("limit", [1, 2])
@pytest.mark.parametrize("kind", [RBFRegressor, RBFClassifier])
def test_no_unit_has_more_columns_than_the_limit(kind, limit):
    widths = {
        len({model.features[n].column for n in unit.inputs})
        for model in fitted(kind, max_interaction=limit).models_
        for unit in model.network.units
    }
    assert max(widths) == limit


def test_without_interactions_the_curves_are_the_whole_model():
    model = fitted(RBFRegressor, max_interaction=1)
    found = model.explain()
    assert found.interactions.empty and len(found.effects) > 1
    curves = {name: own.iloc[[1, -2], 0] for name, own in found.effects.items()}
    first, second = model.predict(pd.DataFrame({name: own.index for name, own in curves.items()}))
    assert second - first == pytest.approx(sum(own.diff().iloc[1] for own in curves.values()))


def worked_out(formula, X):
    """Run a printed formula as Python."""
    names = {"exp": np.exp, "log": np.log, "asinh": np.arcsinh, **X}
    text = re.sub(r"\[(\w+) = (\w+)\]", r'(\1 == "\2")', formula.replace("'", "_"))
    lines = text.replace("^", "**").replace("\n    ", " ").splitlines()
    for name, right in (line.split(" = ", 1) for line in reversed(lines) if " = " in line):
        names[name] = eval(right, dict(names))
    return names


def test_the_printed_formula_is_the_model():
    X = mixed()[0]
    plain, logged = fitted(RBFRegressor), fitted(RBFRegressor, link="log")
    for model in plain.models_[::3]:
        np.testing.assert_allclose(worked_out(str(model), X)["y"], model.predict(X), atol=2e-3)
    found = worked_out(logged.explain().formula, X)["log(y)"]
    np.testing.assert_allclose(found, np.log(logged.predict(X)), atol=1e-3)
    chances = (classes := fitted(RBFClassifier)).predict_proba(X)
    odds = worked_out(classes.explain().formula, X)["log(P(2) / P(0))"]
    np.testing.assert_allclose(
        1 / (1 + np.exp(odds)), chances[:, 0] / (1 - chances[:, 1]), atol=5e-3
    )


def test_any_formula_is_printed_in_the_columns_names():
    model = known(2 * apply("exp", cell(1)) + 0.5, np.eye(2))
    assert str(model) == "y = ((2 * exp(x1)) + 0.5)"


@pytest.mark.parametrize("name", ["network", "rules"])
def test_a_model_of_version_1_is_explained_scored_and_exported(cli, name):
    model, table = FIXTURES / name / "model.json", FIXTURES / "table.csv"
    assert "all count alike" in cli("explain", model).out
    assert "holds no promise" in cli("score", model, table).out
    assert cli("export", model, "--to", "excel", "--output", "m.xlsx").code == 0


def test_a_constant_says_so():
    model = fitted(RBFRegressor).select(max_parameters=1)
    assert "the same for every row" in str(model.explain())
    assert model.explain(mixed()[0].head(2))["main_reasons"].tolist() == ["", ""]
