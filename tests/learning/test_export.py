"""Exported code is really run, on a table whose names and labels try to break out of it."""

import json
import sqlite3
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rbfmo import RBFRegressor, RuleClassifier

NUMBER, TEXT, DATE = 'x"; DROP TABLE data; -- */ ??/', "it's\\ {{ ü }}\n'''", '"""%s'
LABELS = ["'); exit(1) --", 'a"b\\', "*/ Côte ??/", "2"]


@cache
def table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({
        NUMBER: rng.normal(size=400),
        TEXT: rng.choice(LABELS, 400),
        DATE: pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1000, 400), "D"),
    })  # fmt: skip
    y = np.sin(2 * X[NUMBER]) + 2 * X[TEXT].isin(LABELS[:2]) + (X[DATE].dt.year - 2021)
    new = X.head(60).copy()
    new.loc[0, NUMBER], new.loc[1, TEXT], new.loc[2, TEXT], new.loc[3, DATE] = (
        np.nan,
        None,
        "unseen",
        pd.NaT,
    )
    new.loc[4, TEXT] = ' A"B\\ '
    return X, y, new


@cache
def fitted(kind):
    X, y, _ = table()
    labels = np.array(["o'1", 'o"2', "o\\3"])[np.digitize(y, [0, 2])]
    estimator = kind(generations=3 if kind is RBFRegressor else 30, random_state=0)
    estimator.fit(X, y if kind is RBFRegressor else labels)
    assert estimator.model_.used_inputs == {0, 1, 2}
    return estimator


def source(cli, kind, language):
    fitted(kind).save("model.json")
    return cli("export", "model.json", "--to", language).out


@pytest.mark.parametrize("kind", [RBFRegressor, RuleClassifier])
def test_python_needs_only_the_standard_library(cli, kind):
    new = table()[2]
    main = "\nimport json, sys\nprint(json.dumps([predict(row) for row in json.load(sys.stdin)]))"
    Path("exported.py").write_text(source(cli, kind, "python") + main)
    rows = new.to_json(orient="records", date_format="iso", double_precision=15)
    output = subprocess.run(
        [sys.executable, "-S", "-I", "exported.py"],
        input=rows,
        capture_output=True,
        text=True,
        check=True,
    )
    assert json.loads(output.stdout) == pytest.approx(fitted(kind).predict(new).tolist(), abs=1e-9)


def test_c_compiles_without_warnings_and_agrees(cli):
    new = table()[2]
    main = """
    #include <stdio.h>
    int main(void) {
        double v[RBFMO_INPUTS]; char text[99];
        puts(rbfmo_inputs[0]);
        while (scanf("%lf %lf |%98[^|]|", v, v + 2, text) == 3) {
            v[1] = rbfmo_category(1, text);
            printf("%.17g\\n", rbfmo_predict(v));
        }
    }"""
    Path("model.c").write_text(source(cli, RBFRegressor, "c") + main)
    subprocess.run(
        ["cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "model.c", "-lm"], check=True
    )
    days = (new[DATE] - pd.Timestamp(0)).dt.days
    rows = "".join(
        f"{x!r} {day} |{text}|\n"
        for x, day, text in zip(new[NUMBER].tolist(), days, new[TEXT], strict=True)
    )
    name, *lines = subprocess.run(
        ["./a.out"], input=rows, capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert name == NUMBER
    assert list(map(float, lines)) == pytest.approx(
        fitted(RBFRegressor).predict(new).tolist(), abs=1e-9
    )


@pytest.mark.parametrize("date_format", ["%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S"])
def test_sql_runs_in_sqlite_and_agrees(cli, date_format):
    X, _, new = table()
    rows = pd.concat([new, X, X.assign(**{TEXT: X[TEXT].str.upper().str.replace(" ", "  ")})])
    database = sqlite3.connect(":memory:")
    rows.assign(**{DATE: rows[DATE].dt.strftime(date_format)}).to_sql("data", database, index=False)
    result = pd.read_sql(source(cli, RuleClassifier, "sql"), database)
    database.close()
    model = fitted(RuleClassifier).model_
    assert result["prediction"].tolist() == model.predict(rows).tolist()
    assert result["rule"].tolist() == (model.deciding_rule(model.encode(rows)) + 1).tolist()


def test_a_language_that_does_not_fit_is_refused(cli):
    fitted(RuleClassifier).save("model.json")
    assert "allowed: python, sql" in cli("export", "model.json", "--to", "c").err
