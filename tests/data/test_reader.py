"""Each spelling of one table gives the clean values, or an error that says what to do."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rbfmo.data import limits
from rbfmo.data.source import DataSource
from rbfmo.errors import UserError

HEADER = ["size", "town", "sold", "price"]
TOWNS = ["Côte d'Or", "None", "Århus"]
ROWS = [
    [f"{n * 1.25:g}", TOWNS[n % 3], f"2024-03-{n + 8:02}", f"{n * 731.5 + 0.25:g}"]
    for n in range(1, 13)
]
ROWS[4][0] = ""
INPUTS = [[n * 1.25 if n != 5 else np.nan, n % 3, 19790 + n] for n in range(1, 13)]
TARGET = [n * 731.5 + 0.25 for n in range(1, 13)]


def text(rows=ROWS, header=HEADER, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in ([header] if header else []) + rows)


def changed(column, change):
    return [[change(cell) if n == column else cell for n, cell in enumerate(row)] for row in ROWS]


def load(content, name="table.csv", **settings):
    if content is not None:
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return DataSource(path=name, **{"target": "price", **settings}).load("regression")


def assert_clean(dataset):
    assert [column.kind for column in dataset.schema.inputs] == ["number", "text", "date"]
    assert [label.lower() for label in dataset.schema.inputs[1].categories] == [
        town.lower() for town in TOWNS
    ]
    np.testing.assert_array_equal(dataset.train.inputs, INPUTS)
    np.testing.assert_array_equal(dataset.train.target, TARGET)


SPACED = [[row[0] or "?", f'"{row[1]}"', *row[2:]] for row in ROWS]
GROUPED = changed(3, lambda cell: f"{float(cell):,}")
SPELLINGS = {
    "clean": text(),
    "semicolons": text(separator=";"),
    "tabs": text(separator="\t"),
    "bars": text(separator="|"),
    "spaces": text(SPACED, separator="   "),
    "spaces and one tab": text(
        [[*row[:2], f"{row[2]}\t{row[3]}"] for row in SPACED], separator="  "
    ),
    "decimal commas": text(separator=";").replace(".", ","),
    "quoted thousands": text([[*row[:3], f'"{row[3]}"'] for row in GROUPED]),
    "German thousands": text(GROUPED, separator=";").translate(str.maketrans(".,", ",.")),
    "French thousands": text(GROUPED, separator=";").translate(str.maketrans(".,", ",\u202f")),
    "currency": text(changed(3, "${}".format)),
    "byte-order mark": text().encode("utf-8-sig"),
    "Windows": text(end="\r\n").encode("cp1252"),
    "UTF-16": text(separator="\t").encode("utf-16"),
    "old Mac": text(end="\r"),
    "title": "Sales, by price\n\n" + text(),
    "padded title": "Sales,,,\nExported,2024-04-01,,\n,,,\n" + text(),
    "title above spaces": "Sales in the month of March\n" + text(SPACED, separator=" "),
    "units": text([["m²", "", "", "EUR"], *ROWS]),
    "empty rows": text([[""] * 4, *ROWS[:3], [], *ROWS[3:], []]),
    "trailing column": text(end=",\n"),
    "index column": text([[str(n), *row] for n, row in enumerate(ROWS)], ["", *HEADER]),
    "padding and case": text(header=[" Size", "TOWN ", "Sold", " Price "], separator=" , ").replace(
        "None", "NONE", 1
    ),
    "question mark": text(changed(0, lambda cell: cell or "?")),
    "NA": text(changed(0, lambda cell: cell or "NA")),
    "day first": text(changed(2, lambda cell: f"{cell[8:]}/03/2024")),
    "month first": text(changed(2, lambda cell: f"3/{int(cell[8:])}/24")),
    "month names": text(changed(2, lambda cell: f"{cell[8:]} Mar 2024")),
    "total": text([*ROWS, ["Total", "", "", "57060"]]),
    "remark": text() + "\nSource: the land registry\n",
    "header again": text([*ROWS[:6], HEADER, *ROWS[6:]]),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings_of_a_text_file(name):
    assert_clean(load(SPELLINGS[name]))


@pytest.mark.parametrize("settings", [{"target": "4"}, {"target": "column_4"}, {"header": HEADER}])
def test_no_header(settings):
    assert_clean(load(text(header=None), **settings))


def typed():
    return pd.DataFrame(
        {
            "size": np.array(INPUTS)[:, 0],
            "town": [r[1] for r in ROWS],
            "sold": pd.to_datetime([r[2] for r in ROWS]),
            "price": TARGET,
        }
    )


def test_parquet():
    typed().to_parquet("t.parquet")
    assert_clean(load(None, "t.parquet"))


def test_the_sheet_with_the_target_is_found_and_two_such_need_a_choice():
    with pd.ExcelWriter("t.xlsx") as book:
        pd.DataFrame({"Notes": ["none"]}).to_excel(book, sheet_name="About")
        typed().to_excel(book, sheet_name="2024", index=False, startrow=2, startcol=1)
    assert_clean(load(None, "t.xlsx"))
    with pd.ExcelWriter("t.xlsx", mode="a") as book:
        typed().to_excel(book, sheet_name="2025", index=False)
    with pytest.raises(UserError, match=r"data.sheet, from \['2024', '2025'\]"):
        load(None, "t.xlsx")
    assert_clean(load(None, "t.xlsx", sheet="2025"))


def with_cell(row, column, cell):
    rows = [list(each) for each in ROWS]
    rows[row][column] = cell
    return text(rows)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (with_cell(6, 0, "8.7S"), "row 8, column 'size': '8.7S' is not a number"),
        (with_cell(0, 0, "1.2S"), "row 2, column 'size': '1.2S' is not a number"),
        (with_cell(11, 0, "x"), "row 13, column 'size': 'x' is not a number"),
        (with_cell(6, 3, "inf"), "row 8, column 'price'"),
        (with_cell(6, 3, "1e999"), "row 8, column 'price'"),
        (with_cell(6, 2, "2024-02-30"), "row 8, column 'sold'"),
        (with_cell(6, 1, "Bern, CH"), "row 8: 5 cells, where the table has 4"),
        (with_cell(6, 1, '"Bern'), "row 8: a quotation mark is not closed"),
        (text([*SPACED[:5], SPACED[5][1:], *SPACED[6:]], separator=" "), "row 7: 3 cells"),
        (text(changed(2, lambda cell: "03/04/2024")), "data.dayfirst"),
        (
            text(
                [[f"{n}.125", "a", "2024-01-01", f"{n}.500"] for n in range(1, 13)], separator=";"
            ),
            "data.decimal",
        ),
        (text(header=["size", "size", "sold", "price"]), "more than one column called 'size'"),
        (text(header=None), "data.header"),
        (text(ROWS[:3]), "3 usable rows"),
        (text([]), "0 usable rows"),
        ("", "is empty"),
        (bytes(range(256)), "is not text"),
    ],
    ids=lambda value: value[:40] if len(value) < 60 else "",
)
def test_what_is_wrong_or_ambiguous_is_named(content, message):
    with pytest.raises(UserError, match=re.escape(message)):
        load(content)


def test_settings_resolve_what_is_ambiguous():
    rows = [[f"{n}.125", f"{n:02}/04/2024", f"{n}.500"] for n in range(1, 13)]
    dataset = load(text(rows, ["a", "b", "price"], ";"), decimal="comma", dayfirst=True)
    assert (dataset.train.inputs[0].tolist(), dataset.train.target[0]) == ([1125, 19814], 1500)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("name", ["z€", "zñ", "½Ä", "°C"])
def test_a_lone_accent_decides_no_encoding_wrongly(name, encoding):
    content = text([[str(n), str(n)] for n in range(12)], [name, "price"]).encode(encoding)
    assert load(content).schema.inputs[0].name == name


def test_a_scale_with_a_word_in_it_is_a_category():
    rows = [[("2", "4", "more")[n % 3], str(n)] for n in range(30)]
    assert load(text(rows, ["seats", "price"])).schema.inputs[0].categories == ("2", "4", "more")


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet"])
def test_a_damaged_file_is_named(name):
    with pytest.raises(UserError, match="damaged"):
        load(text(), name)


def test_limits(monkeypatch):
    with pytest.raises(UserError, match="limit of 1,000 columns"):
        load(text([["1"] * 1001] * 12, [f"c{n}" for n in range(1000)] + ["price"]))
    with pytest.raises(UserError, match="1,001 categories; the limit is 1,000"):
        load(text([[f"k{n % 1001}", str(n)] for n in range(3003)], ["key", "price"]))
    with pytest.raises(UserError, match=f"limit of {limits.MAX_ROWS:,} rows"):
        load("a,price\n" + "1,2\n" * (limits.MAX_ROWS + 1000))


def test_any_path_and_column_name_pass_the_command_line(run):
    path = Path("données (v2), [final] ${x}=1", "it's.csv")
    path.parent.mkdir()
    path.write_text(
        text(header=["size", "town (é)", "sold", "prix, net [€]"]).replace(
            "prix, net [€]", '"prix, net [€]"'
        )
    )
    result = run(
        "problem=regression",
        f"data.path={path}",
        "data.target=prix, net [€]",
        "data.ignore=[town (é)]",
    )
    assert "Target: prix, net [€]. Inputs: 1 number (size); 1 date (sold)." in result.out


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (text([*ROWS, ["Total sales", "", "", "57060"]]), "totals or remarks from row 14"),
        (text([*ROWS, ["Mean", "", "", "4755"], ["Std. dev.", "", "", "2637"]]), "from row 14"),
        (text([*ROWS, ["91.25", "", "", "57060"]]), "row 14: its target is the sum"),
        (text([*ROWS[:3], [""] * 4, *ROWS[3:]]), "Skipped 1 empty row"),
        (text().replace("None", "NONE", 1), "one category: 'NONE' and 'None'"),
    ],
    ids=range(5),
)
def test_what_is_passed_over_is_reported(content, note):
    dataset = load(content)
    assert_clean(dataset)
    assert note in " ".join(dataset.notes)


def dated(dates, **settings):
    dataset = load(
        text([[date, str(n)] for n, date in enumerate(dates)], ["on", "price"]), **settings
    )
    return [str(np.datetime64(int(day), "D")) for day in dataset.train.inputs[[0, -1], 0]]


def test_short_years_and_months():
    assert dated([f"25/03/{year}" for year in range(50, 90)]) == ["1950-03-25", "1989-03-25"]
    assert dated([f"5-Mar-{year}" for year in range(51, 70)]) == ["1951-03-05", "1969-03-05"]
    assert dated([f"2020-{month:02}" for month in range(1, 13)]) == ["2020-01-01", "2020-12-01"]
    for unclear in ([f"24-01-{n}" for n in range(10, 25)], [f"25/03/{n}" for n in range(45, 60)]):
        with pytest.raises(UserError, match="two-digit year"):
            dated(unclear)


@pytest.mark.parametrize("target", ["2021", "4"])
def test_numbers_as_names(target):
    rows = [["ab"[n % 2], str(n), str(n * n), str(n % 5)] for n in range(12)]
    dataset = load(text(rows, ["land", "2019", "2020", "2021"]), target=target)
    assert (dataset.schema.target.name, len(dataset.train)) == ("2021", 12)


def test_a_dash_among_numeric_classes_is_missing():
    Path("t.csv").write_text(text([[str(n), "01-"[n % 3]] for n in range(30)], ["a", "y"]))
    dataset = DataSource(path="t.csv", target="y").load("classification")
    assert (dataset.schema.target.categories, len(dataset.train)) == (("0", "1"), 20)


def test_predict_keeps_rows_that_only_look_like_a_footer(cli, run):
    kinds = ("good", "average", "poor")
    Path("t.csv").write_text(
        text([[kinds[n % 3], str(n), str(n % 7), str(n)] for n in range(30)], list("kaby"))
    )
    model = run("problem=regression", "data.path=t.csv", "data.target=y").path / "model.json"
    Path("new.csv").write_text("k,a,b\ngood,n.d.,n.d.\naverage,5,6\npoor,,\n")
    assert cli("predict", model, "new.csv").out.count("\n") == 4


def test_predict_does_not_forget_a_decimal_comma(cli, run):
    Path("t.csv").write_text(text([[f"1.{100 + n}", f"{n},5"] for n in range(30)], ["a", "y"], ";"))
    model = run("problem=regression", "data.path=t.csv", "data.target=y").path / "model.json"
    Path("new.csv").write_text("a\n1.110\n")
    assert "data.decimal" in cli("predict", model, "new.csv").err
    Path("new.csv").write_text("a\n1110,5\n1111,5\n")
    assert float(cli("predict", model, "new.csv").out.split(",")[-2]) == pytest.approx(12, abs=0.01)
