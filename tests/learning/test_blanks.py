"""Blank categories, links and warps: the model and its exports give one answer."""

import subprocess
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from databases import in_duckdb, in_sqlite
from spreadsheets import in_ironcalc

from rbfmo import RBFRegressor, apply, case, cell, load_model
from rbfmo.data.columns import Column
from rbfmo.data.schema import Schema
from rbfmo.data.stand_ins import MAX_COMBINATIONS, averaged
from rbfmo.learning.model import Formula
from rbfmo.learning.tasks import Numbers

pytestmark = pytest.mark.usefixtures("two_folds")


def assert_exports_agree(model, frame):
    expected = pytest.approx(model.predict(frame).tolist(), rel=1e-9)
    model.save("model.json")
    assert load_model("model.json").predict(frame).tolist() == expected
    exec(model.export("python"), exported := {})
    assert [exported["predict"](row) for row in frame.to_dict("records")] == expected
    for engine in (in_sqlite, in_duckdb):
        result = engine(model.export("sql"), frame.assign(n=range(len(frame)))).sort_values("n")
        assert result["prediction"].tolist() == expected
    assert in_ironcalc(model.export("excel"), frame)["prediction"].tolist() == expected
    # As a caller has them: wild values are still there, and an unseen category is NAN.
    plain = replace(model.schema, inputs=tuple(replace(c, missing=()) for c in model.schema.inputs))
    values = plain.unseen_as_missing(replace(model, schema=plain).encode(frame))
    main = """
    #include <stdio.h>
    int main(void) {
        double v[RBFMO_INPUTS];
        while (fread(v, sizeof v, 1, stdin)) printf("%.17g\\n", rbfmo_predict(v));
    }"""
    Path("model.c").write_text(model.export("c") + main)
    subprocess.run(
        ["cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "model.c", "-lm"], check=True
    )
    output = subprocess.run(
        ["./a.out"], input=values.tobytes(), capture_output=True, check=True
    ).stdout
    assert list(map(float, output.split())) == expected


@pytest.mark.parametrize("answers", [("no", "yes"), (0, 1)])
def test_a_blank_gives_the_categories_predictions_weighted_by_their_shares(answers):
    rng = np.random.default_rng(0)
    smoker, region = np.arange(300) < 60, np.arange(300) % 4
    X = pd.DataFrame({
        "bmi": rng.uniform(18, 42, 300),
        "smoker": np.array(answers, object)[smoker.astype(int)].tolist(),
        "region": np.array(list("NESW"))[region],
    })  # fmt: skip
    y = 7 + smoker * (15 + 20 * (X["bmi"] > 30)) * (1 + (region == 1)) + rng.normal(0, 0.5, 300)
    X.loc[299, "bmi"] = -999
    model = RBFRegressor(generations=3, random_state=0).fit(X, y).model_
    known = pd.DataFrame(product([36], answers, "NESW"), columns=X.columns)
    each = model.predict(known).reshape(2, 4)
    unseen = "maybe" if "no" in answers else None
    rows = [
        (36, None, "N"),
        (36, unseen, "N"),
        (36, answers[1], "Mars"),
        (36, None, None),
        (-999, None, "E"),
    ]
    blank = pd.DataFrame(rows, columns=X.columns)
    by_region = np.array([0.8, 0.2]) @ each
    assert each[1, 0] > 4 * each[0, 0]
    assert model.predict(blank)[:4] == pytest.approx(
        [by_region[0], by_region[0], each[1].mean(), by_region.mean()]
    )
    assert_exports_agree(model, blank)


def test_many_blanks_cost_a_bounded_number_of_predictions_and_keep_the_mean():
    shares = ((0.0, 0.5), (1.0, 0.3), (2.0, 0.2))
    columns = [Column(f"c{n}", "text", categories=tuple("abc"), shares=shares) for n in range(30)]
    schema = Schema(tuple(columns), Column("y", "number"), tuple(c.name for c in columns))
    formula = sum(cell(n) * cell(n + 1) for n in range(29))
    model = Formula(schema=schema, task=Numbers(), formulas=(formula,), parameters=0)
    frame = pd.DataFrame(
        [[None] * 30, [None] * 4 + ["b"] * 26, ["c", None] * 15], columns=schema.positions
    )
    assert model.predict(frame) == pytest.approx(
        [29 * 0.49, 3 * 0.49 + 0.7 + 25, 29 * 1.4], rel=0.02
    )
    assert_exports_agree(model, frame)
    calls = []
    averaged(
        lambda rows: calls.append(len(rows)) or rows[:, 0],
        np.full((1, 30), np.nan),
        model.stand_ins,
    )
    assert sum(calls) == 1 + MAX_COMBINATIONS


def test_every_operation_means_the_same_in_each_language():
    x = cell(0)
    formula = (
        sum(apply(name, 1 + x * x) for name in ("log", "tanh", "asinh"))
        + apply("abs", -x) * apply("exp", x / 2)
        + apply("clip", x, -1, 1)
        + (x > 0) / ((x <= 9) + (x <= 8))
        + case([(apply("and", x > 0, x <= 1), 3 / x), (apply("in", x, -2, 5), 7 - x)], otherwise=-1)
    )
    schema = Schema((Column("x", "number"),), Column("y", "number"), ("x",))
    model = Formula(schema=schema, task=Numbers(), formulas=(formula,), parameters=0)
    assert model.predict([[0.0]]) == pytest.approx([np.tanh(1) + np.arcsinh(1) - 1])
    assert_exports_agree(model, pd.DataFrame({"x": [-2, 0, 0.5, 3]}))


def test_a_file_can_hold_a_log_link_and_a_warped_input():
    X = pd.DataFrame({"x": np.linspace(-2, 2, 50)})
    plain = RBFRegressor(generations=1, random_state=0).fit(X, np.sin(2 * X["x"])).model_
    features = (replace(plain.features[0], warp=(1.0, 3.0)),)
    bent, new = replace(plain, task=Numbers("log"), features=features), 1 + 3 * np.sinh(X)
    assert bent.predict(new) == pytest.approx(np.exp(plain.predict(X)))
    slopes = (bent.predict(new + 1e-5) - bent.predict(new - 1e-5)) / 2e-5
    assert bent.gradient(new)[:, 0] == pytest.approx(slopes, abs=1e-6)
    assert_exports_agree(bent, new)
