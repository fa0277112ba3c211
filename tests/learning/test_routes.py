"""A row of an awkward table has one answer: alone or among others, and by every route."""

import csv
import io
import json
import runpy
import subprocess
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest
from databases import in_duckdb, in_sqlite
from mlflow.pyfunc import scoring_server

from rbfmo import RBFRegressor, RuleClassifier, load_model
from rbfmo.data.table import as_table

pytestmark = pytest.mark.usefixtures("two_folds")

ROWS, OCTAL = 150, "\\{:03o}"
LABELS = [
    ["Old\xa0 Town", "old town", "New  Town", "Mu\u0308hle", "MÜHLE", "Quay\t"],
    ["Inc", "Inc.", "Ltd", "ltd.", "it's", 'a "b", c'],
    ["01", "1", "2.1", "2.10"],
    ["Max", "SD", "Total loss", "#1", "two\nlines"],
]
FLAGS = [["yes", "No", "TRUE", "false"], ["x", ""], ["1", ""], ["True", "False", "NA"]]
DATES = [
    "{0:%m.%d.%Y}",
    "{0:%Y-%m-%dT%H:%M:%S}Z",
    "{0.day}/{0.month}/{0:%y %I:%M %p}",
    "{0:%Y-%m-%d %H:%M}+02",
    "{0:%a, %B} {0.day}, {0.year}",
    "{0:%Y-%m-%d %H:%M:%S}.250-05:30",
    "{0:%Y/%m/%d}",
    "{0:%d-%b-%Y}",
]
NAMES = ["ward\n(2020)", "Has  garage", "sold ", "Größe, m²"]


def awkward(seed, classes):
    """Every column matters to the target."""
    rng = np.random.default_rng(seed)
    labels, flags = LABELS[seed % 4], FLAGS[(seed + seed // 4) % 4]
    label, flag, hours = (rng.integers(n, size=ROWS) for n in (len(labels), len(flags), 9))
    moments = pd.Timestamp("2023-11-20") + pd.to_timedelta(hours * 130, "h")
    size = rng.uniform(0.5, 3, ROWS).round(3)
    sizes = [f"{x:.3f}".replace(".", ".,"[seed % 2]) for x in size]
    columns = [
        np.array(labels)[label],
        np.array(flags)[flag],
        map(DATES[seed].format, moments),
        sizes,
    ]
    frame = pd.DataFrame(dict(zip(NAMES, map(list, columns), strict=True)))
    for name in (NAMES[0], *NAMES[2:]):
        frame.loc[rng.choice(ROWS, 6), name] = rng.choice(["", "NA", "?"], 6)
    parts = np.array([label < 2, flag % 2 == 0, hours > 4, size > 1.8])
    y = np.array(list("abcde"))[
        np.vstack([parts & (parts[::-1] | parts[[1, 0, 3, 2]]), [True] * ROWS]).argmax(0)
    ]
    frame.assign(y=y if classes else [4, 3, 2, 1] @ parts + size).to_csv("t.csv", index=False)
    return pd.read_csv("t.csv", dtype=str, keep_default_na=False)


def from_the_cli(cli, model, frame):
    frame.to_csv("rows.csv", index=False)
    return [
        row["prediction"]
        for row in csv.DictReader(io.StringIO(cli("predict", model, "rows.csv").out))
    ]


def from_sql(model, frame, engine):
    sizes = pd.to_numeric(frame[NAMES[3]].str.replace(",", "."), errors="coerce")
    data = frame.assign(**{NAMES[3]: sizes}, n=range(len(frame)))
    return engine(model.export("sql"), data).sort_values("n")["prediction"]


def from_c(model, frame):
    """C takes numbers and days, and finds the categories by itself."""
    values, calls = model.schema.encode(as_table(frame)), []
    for row, numbers in zip(frame.to_numpy(), values.tolist(), strict=True):
        cells = [
            f'rbfmo_category({n}, "{"".join(map(OCTAL.format, row[n].encode()))}")'
            if column.kind == "text"
            else "NAN" if np.isnan(numbers[n]) or not row[n] else repr(numbers[n])
            for n, column in enumerate(model.schema.inputs)
        ]  # fmt: skip
        calls.append(f'printf("%.17g\\n", rbfmo_predict((double[]){{{", ".join(cells)}}}));')
    Path("m.c").write_text(
        f"{model.export('c')}#include <stdio.h>\nint main(void) {{{''.join(calls)}}}\n"
    )
    subprocess.run(["cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "m.c", "-lm"], check=True)
    return subprocess.run(["./a.out"], capture_output=True, check=True).stdout.split()


def from_mlflow(served, frame):
    """As its server answers a request in CSV."""
    request = frame.to_csv(index=False)
    answer = scoring_server.invocations(
        request, "text/csv", served, served.metadata.get_input_schema()
    )
    return json.loads(answer.response)["predictions"]


@pytest.mark.parametrize(("seed", "classes"), [(n, n in (1, 2, 4, 7)) for n in range(len(DATES))])
def test_each_training_row_has_one_answer(cli, run, mlflow_client, monkeypatch, seed, classes):
    frame = awkward(seed, classes)
    problem = ("problem=rules", "search.generations=20") if classes else ("problem=regression",)
    result = run(*problem, "data.path=t.csv", "data.target=y", "tracking=mlflow", "data.folds=2")
    model = load_model(path := result.path / "model.json")
    assert len(model.used_inputs) == 4
    monkeypatch.setenv("MLFLOW_TRACKING_URI", mlflow_client.tracking_uri)
    served = mlflow.pyfunc.load_model(result.summary["model_uri"])
    Path("exported.py").write_text(model.export("python"))
    exported = runpy.run_path("exported.py")["predict"]
    routes = {
        "load_model": model.predict,
        "cli": lambda rows: from_the_cli(cli, path, rows),
        "mlflow": served.predict,
        "request": lambda rows: from_mlflow(served, rows),
        "python": lambda rows: [exported(row) for row in rows.to_dict("records")],
    }
    expected = model.predict(frame)
    alone = [*range(5), *np.flatnonzero(frame.isin(["", "NA", "?"]).sum(axis=1) > 1)[:3]]

    def check(answers, expected, route):
        answers = np.asarray(answers).astype(expected.dtype).tolist()
        assert answers == pytest.approx(expected.tolist(), abs=1e-9), route

    for name, route in routes.items():
        check(route(frame), expected, name)
        check([route(frame.iloc[[n]])[0] for n in alone], expected[alone], name)
    some = range(0, ROWS, 5)
    check([model.predict(frame.iloc[[n]])[0] for n in some], expected[some], "alone")
    for engine in (in_sqlite, in_duckdb):
        check(from_sql(model, frame, engine), expected, engine)
    if not classes:
        check(from_c(model, frame), expected, "c")
    check(model.predict(pd.read_csv("t.csv", dtype={NAMES[0]: str})), expected, "pandas' own types")

    X, y = frame.iloc[:, :-1], pd.read_csv("t.csv")["y"]
    fitted = (RuleClassifier if classes else RBFRegressor)(generations=0, random_state=0).fit(X, y)
    fitted.save("fitted.json")
    check(from_the_cli(cli, "fitted.json", frame), fitted.predict(X), "estimator")
    check([fitted.predict(X.iloc[[n]])[0] for n in alone], fitted.predict(X)[alone], "estimator")
