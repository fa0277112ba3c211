"""Exported code is really run, on a table whose names and labels try to break out of it."""

import io
import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from databases import in_duckdb, in_sqlite
from spreadsheets import in_ironcalc

from rbfmo import RBFClassifier, RBFRegressor, RuleClassifier, ScorecardClassifier
from rbfmo.exports.excel_cells import cell_names

pytestmark = pytest.mark.usefixtures("two_folds")

KINDS = pytest.mark.parametrize(
    "kind", [RBFRegressor, RBFClassifier, RuleClassifier, ScorecardClassifier]
)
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
    edges = [1] if kind is ScorecardClassifier else [0, 2]
    labels = np.array(["o'1", 'o"2', "o\\3"])[np.digitize(y, edges)]
    estimator = kind(generations=30 if kind is RuleClassifier else 3, random_state=0)
    if kind is RBFClassifier:
        estimator.set_params(max_parameters=50)
    estimator.fit(X, y if kind is RBFRegressor else labels)
    assert estimator.model_.used_inputs == {0, 1, 2}
    return estimator


def source(cli, kind, language):
    fitted(kind).save("model.json")
    return cli("export", "model.json", "--to", language).out


def assert_agrees(kind, rows, predictions, probabilities):
    assert list(predictions) == pytest.approx(fitted(kind).predict(rows).tolist(), abs=1e-9)
    if kind is not RBFRegressor:
        np.testing.assert_allclose(probabilities, fitted(kind).predict_proba(rows), atol=1e-9)


def probability_columns(kind):
    return [f"probability_{label}" for label in getattr(fitted(kind), "classes_", ())]


@KINDS
def test_the_command_gives_the_same(cli, kind):
    fitted(kind).save("model.json")
    (new := table()[2]).to_parquet("new.parquet")
    result = pd.read_csv(io.StringIO(cli("predict", "model.json", "new.parquet").out))
    assert_agrees(kind, new, result["prediction"], result[probability_columns(kind)])


@KINDS
def test_python_needs_only_the_standard_library(cli, kind):
    new = table()[2]
    chances = "0" if kind is RBFRegressor else "[*predict_proba(row).values()]"
    main = f"[(predict(row), {chances}) for row in json.load(sys.stdin)]"
    main = f"\nimport json, sys\nprint(json.dumps({main}))"
    Path("exported.py").write_text(source(cli, kind, "python") + main)
    rows = new.to_json(orient="records", date_format="iso", double_precision=15)
    output = subprocess.run(
        [sys.executable, "-S", "-I", "exported.py"],
        input=rows,
        capture_output=True,
        text=True,
        check=True,
    )
    assert_agrees(kind, new, *zip(*json.loads(output.stdout), strict=True))


@KINDS
def test_c_compiles_without_warnings_and_agrees(cli, kind):
    new = table()[2]
    main = """
    #include <stdio.h>
    int main(void) {
        double v[RBFMO_INPUTS]; char text[99];
        puts(rbfmo_inputs[0]);
        while (scanf("%lf %lf |%98[^|]|", v, v + 2, text) == 3) {
            v[1] = rbfmo_category(1, text);
    #ifdef RBFMO_CLASSES
            double p[RBFMO_CLASSES];
            rbfmo_predict_proba(v, p);
            for (int n = 0; n < RBFMO_CLASSES; n++) printf("%.17g ", p[n]);
            puts(rbfmo_classes[rbfmo_predict(v)]);
    #else
            printf("%.17g\\n", rbfmo_predict(v));
    #endif
        }
    }"""
    Path("model.c").write_text(source(cli, kind, "c") + main)
    subprocess.run(
        ["cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "model.c", "-lm"], check=True
    )
    days = (new[DATE] - pd.Timestamp(0)).dt.days
    rows = "".join(
        f"{x!r} {day} |{text}|\n"
        for x, day, text in zip(new[NUMBER].tolist(), days, new[TEXT], strict=True)
    )
    name, lines = subprocess.run(
        ["./a.out"], input=rows, capture_output=True, text=True, check=True
    ).stdout.split("\n", 1)
    assert name == NUMBER
    result = pd.read_csv(io.StringIO(lines), sep=" ", header=None, quoting=3)
    assert_agrees(kind, new, result.iloc[:, -1], result.iloc[:, :-1])


@KINDS
@pytest.mark.parametrize(
    ("engine", "date_format"),
    [
        (in_sqlite, "%Y-%m-%d"),
        (in_sqlite, "%Y-%m-%d %H:%M:%S"),
        (in_sqlite, "%Y-%m-%dT%H:%M:%S"),
        (in_duckdb, None),
    ],
)
def test_sql_runs_and_agrees(cli, kind, engine, date_format):
    X, _, new = table()
    rows = pd.concat([new, X, X.assign(**{TEXT: X[TEXT].str.upper().str.replace(" ", "  ")})])
    dates = rows[DATE].dt.strftime(date_format) if date_format else rows[DATE]
    data = rows.assign(**{DATE: dates}, n=range(len(rows)))
    result = engine(source(cli, kind, "sql"), data).sort_values("n")
    assert_agrees(kind, rows, result["prediction"], result[probability_columns(kind)])
    model = fitted(kind).model_
    for name in model.reason_formulas():
        assert result[name].tolist() == model.reasons(model.encode(rows))[name].tolist()


@KINDS
def test_a_workbook_is_recalculated_and_agrees(cli, kind):
    (model := fitted(kind)).save("model.json")
    assert cli("export", "model.json", "--to", "excel", "--output", "m.xlsx").code == 0
    new = table()[2].head(25).copy()
    new.loc[5, NUMBER] = 50
    result = in_ironcalc(Path("m.xlsx").read_bytes(), new)
    assert_agrees(kind, new, result["prediction"], result[probability_columns(kind)])
    warnings = ["missing", "missing", "unseen category", "missing", "", "outside training range"]
    assert ["".join(own) for own in result["warnings"][:6]] == warnings
    for name in model.model_.reason_formulas():
        assert (
            result[name].tolist() == model.model_.reasons(model.model_.encode(new))[name].tolist()
        )


def test_a_workbook_gives_no_result_for_a_cell_that_it_cannot_read():
    row = table()[2].tail(1).assign(**{NUMBER: "about 3"})
    result = in_ironcalc(fitted(RBFRegressor).export("excel"), row).iloc[0]
    assert result["prediction"] == "check the inputs" and "not a number" in result["warnings"]


def test_a_workbook_keeps_text_as_text_and_shows_a_true_result_before_any_recalculation():
    labels = ["=1+1", "*", "{=A1}", "http://a.example"]
    X = pd.DataFrame({"=SUM(1)": labels * 20})
    model = RuleClassifier(generations=3, random_state=0).fit(X, ["=2+2", "@x", "@x", "=2+2"] * 20)
    book = model.export("excel")
    assert in_ironcalc(book, X.head(4))["prediction"].tolist() == ["=2+2", "@x", "@x", "=2+2"]
    cells = [c for sheet in openpyxl.load_workbook(io.BytesIO(book)) for r in sheet for c in r]
    theirs = [c for c in cells if c.value in (*labels, "=SUM(1)", "=2+2")]
    assert len(theirs) > 6 and all(c.data_type == "s" and not c.hyperlink for c in theirs)
    stored = openpyxl.load_workbook(io.BytesIO(book), data_only=True)
    value = {
        name: stored["Model"][own.value[6:]].value for name, own in stored.defined_names.items()
    }
    assert value["prediction"] == model.predict(pd.DataFrame({"=SUM(1)": [value["SUM_1"]]}))[0]


def test_cells_get_names_that_excel_allows():
    given = ["age", "x1", "R2C3", "c", "2nd floor", "Age", "m²", "%", "?", "TRUE", "面積"]
    names = ["age", "_x1", "_R2C3", "_c", "_2nd_floor", "Age_", "_m2", "__", "___", "_TRUE", "面積"]
    assert cell_names(given) == names


def test_c_tells_which_input_is_out_of_range():
    main = """
    #include <stdio.h>
    int main(void) {
        double rows[][3] = {{0, 1, 18500}, {NAN, NAN, NAN}, {9, 1, 0}, {0, 4, 18500}, {0, 1, 9}};
        for (int n = 0; n < 5; n++) printf("%d", rbfmo_out_of_range(rows[n]));
    }"""
    Path("m.c").write_text(fitted(RBFRegressor).export("c") + main)
    subprocess.run(["cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "m.c", "-lm"], check=True)
    assert subprocess.check_output(["./a.out"]) == b"00123"


def test_named_exports_link_into_one_program_in_either_precision(cli):
    X, y, _ = table()
    row, models = X.head(1), {"a": RBFRegressor, "b": RBFRegressor, "c": RBFClassifier}
    for name, kind in models.items():
        fitted(kind).save("model.json")
        options = ("--name", name, *["--float32"] * (name == "b"))
        Path(f"{name}.c").write_text(cli("export", "model.json", "--to", "c", *options).out)
    cells = ", ".join(map(repr, fitted(RBFRegressor).model_.encode(row)[0].tolist()))
    Path("main.c").write_text(f"""
    #include <stdio.h>
    double a_predict(const double *); float b_predict(const float *); int c_predict(const double *);
    int main(void) {{
        double v[] = {{{cells}}}; float w[] = {{{cells}}};
        printf("%.17g %.9g %d", a_predict(v), b_predict(w), c_predict(v));
    }}""")
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["cc", *flags, "-Wdouble-promotion", "-c", "b.c"], check=True)
    subprocess.run(["cc", *flags, "a.c", "b.o", "c.c", "main.c", "-lm"], check=True)
    double, single, code = map(float, subprocess.check_output(["./a.out"]).split())
    assert double == pytest.approx(fitted(RBFRegressor).predict(row)[0], abs=1e-9)
    assert 0 < abs(single - double) < 1e-4 * y.std()
    assert fitted(RBFClassifier).classes_[int(code)] == fitted(RBFClassifier).predict(row)[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("c", "--name", "x; exit(1)"), "allowed: a letter"),
        (("sql", "--float32"), "are for C"),
        (("sql", "--output", "./model.json"), "is no export"),
        (("sql", "--output", "no/m.sql"), "a folder that exists"),
    ],
)
def test_unsuitable_options_are_refused(cli, options, message):
    fitted(RuleClassifier).save("model.json")
    assert message in cli("export", "model.json", "--to", *options).err


def test_an_export_replaces_an_earlier_one_and_no_other_file(cli):
    Path("run").mkdir()
    fitted(RuleClassifier).save("run/model.json")
    for language in ("excel", "sql", "c", "python", "excel"):
        assert cli("export", "run", "--to", language, "--output", "out").code == 0
    table()[0].head().to_excel("data.xlsx")
    before = Path("data.xlsx").read_bytes()
    assert "is no export" in cli("export", "run", "--to", "excel", "--output", "data.xlsx").err
    assert Path("data.xlsx").read_bytes() == before


def test_single_precision_is_refused_for_an_input_that_it_cannot_resolve():
    seconds = np.linspace(0, 600, 50)
    model = RBFRegressor(generations=0, random_state=0).fit(1.7e9 + seconds[:, None], seconds)
    with pytest.raises(ValueError, match="'x0' varies too little"):
        model.export("c", float32=True)


def test_sql_outputs_keep_clear_of_the_tables_columns():
    X = pd.DataFrame({"Points": np.linspace(0, 1, 80)})
    model = ScorecardClassifier(generations=0, random_state=0).fit(X, X["Points"] > 0.5)
    result = in_duckdb(model.export("sql"), X)
    assert result["Points"].equals(X["Points"]) and result["model_points"].nunique() > 1
