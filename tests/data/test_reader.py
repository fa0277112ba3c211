"""Each spelling of one table gives the clean values, or an error that says what to do."""

import re
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pyarrow
import pytest
from pyarrow import parquet

from rbfmo.data import limits
from rbfmo.data.source import DataSource
from rbfmo.errors import LimitError, UserError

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
    "Windows": text(end="\r\n"),
    "comments": "# Sales, by town, in euros, of March\n#\n"
    + text([*ROWS[:3], ["# a gap"], *ROWS[3:]]),
    "a row commented out": text([*ROWS[:3], ["#9", *ROWS[0][1:]], *ROWS[3:]]),
    "a header in a comment": "# Sales\n# " + text(SPACED, separator=" "),
    "numbers above the header": "12,4\n" + text(),
    "code fence": f"```csv\n{text()}```\n",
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
    with pd.ExcelWriter("t.xlsx", "openpyxl") as book:
        pd.DataFrame({"Notes": ["none"]}).to_excel(book, sheet_name="About")
        typed().to_excel(book, sheet_name="2024", index=False, startrow=2, startcol=1)
    assert_clean(load(None, "t.xlsx"))
    with pd.ExcelWriter("t.xlsx", "openpyxl", mode="a") as book:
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
        (text().encode("cp1252"), "line 3: is not text in utf-8. Correct it, or set data.encoding"),
        (text().encode().replace(b"8.75", b"8.7\xfc"), "line 8: is not text in utf-8"),
        (text().encode("utf-16"), "data.encoding, perhaps to utf-16"),
        (text().encode("utf-16-le").replace(b"\xf4", b"o").replace(b"\xc5", b"A"), "to utf-16"),
        (
            text(
                [[f"{n}%" if n != 15 else "15", str(n)] for n in range(10, 30)], ["share", "price"]
            ),
            "row 7, column 'share': '15' has no percent sign",
        ),
        (
            text(
                [[f"{n}%" if n == 15 else str(n), str(n)] for n in range(10, 30)],
                ["share", "price"],
            ),
            "'15%' has a percent sign",
        ),
        ("12,4,1\n" + text(header=None), "row 1: this could be data with gaps"),
        ("12\n" + text(header=None), "data.first_row"),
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_an_encoding_that_is_named_is_the_only_one_tried(encoding):
    assert_clean(load(text().encode(encoding), encoding=encoding))
    with pytest.raises(UserError, match="is not text in"):
        load(b"\x81" + text().encode(encoding), encoding=encoding)


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zip"])
def test_compressed_text(suffix):
    typed().to_csv(f"t.csv.{suffix}", index=False)
    assert_clean(load(None, f"t.csv.{suffix}"))
    with pytest.raises(UserError, match=r"damaged|cannot read"):
        load(Path(f"t.csv.{suffix}").read_bytes()[:-30], f"t.csv.{suffix}")


def test_quoted_line_breaks_in_every_row():
    rows = [[f'"{n} Mill Lane\nUpper Town\nNorth"', f"{n}.5", str(400 + n)] for n in range(30)]
    assert len(load(text(rows, ["address", "area", "price"], end="\r\n")).train) == 30


def test_comments_above_a_table_without_a_header():
    rows = [[str(2000 + n // 12), str(n % 12 + 1), f"{n}.042", f"{n}.5"] for n in range(48)]
    content = "# Tank log\n#\n# Revised 2021-03-05 again\n" + text(rows, None, "   ")
    assert len(load(content, target="4").train) == 48


def test_labels_that_start_like_a_comment_are_data():
    rows = [[("#ff0000", "#00f", "red", "#N/A")[n % 4], str(n)] for n in range(24)]
    dataset = load(text(rows, ["# colour", "price"]))
    assert len(dataset.train) == 24 and len(dataset.schema.inputs[0].categories) == 3


def test_rows_can_be_named_where_nothing_else_finds_them():
    assert_clean(load("a line, of prose\n" * 400 + text(), header=401))
    wordy = "size town sold on price\n" + text(SPACED, None, " ")
    assert_clean(load(wordy, header=HEADER, first_row=2))
    assert_clean(load(wordy, target="4", first_row=2))
    assert_clean(load("12,4,1\n" + text(header=None), target="4", first_row=2))
    assert_clean(load(text([["1", "2", "3", "4"], *ROWS]), first_row=3))


HOURS = [["ab"[n % 2], str(n % 8 + 1), str(10 * (n % 8 + 1) + n // 8)] for n in range(24)]


def hours(*more, **settings):
    return load(text([*more], ["item", "hours", "price"]), **settings)


def test_subtotals_are_known_by_their_sums():
    parts = [[*HOURS[n : n + 8], ["Subtotal", "36", str(360 + n)]] for n in (0, 8, 16)]
    dataset = hours(*parts[0], *parts[1], *parts[2], ["Grand total", "108", "1104"])
    assert len(dataset.train) == 24 and "rows 10, 19, 28, 29: totals" in " ".join(dataset.notes)
    assert len(hours(*HOURS, ["Mean", "4.5", "46"], ["Max", "8", "82"]).train) == 24


@pytest.mark.parametrize("last", [["Max", "3", "5"], ["SD", "1", "2"], ["Mean", "", "7"]])
def test_a_word_alone_drops_no_row(last):
    assert len(hours(*HOURS, last).train) == 25


def test_a_category_called_total_stays():
    assert (
        len(
            hours(*[["total" if n % 3 == 2 else "part", *r[1:]] for n, r in enumerate(HOURS)]).train
        )
        == 24
    )


@pytest.mark.parametrize("last", [["Total", "3", "50"], ["Max", "8", "82"]])
def test_a_row_that_could_be_data_or_not_is_asked_about(last):
    with pytest.raises(UserError, match=r"row 26: .* could be data.*data.footer"):
        hours(*HOURS, last)
    assert [len(hours(*HOURS, last, footer=count).train) for count in (0, 1)] == [25, 24]


def test_a_typed_cell_is_not_parsed_again():
    x = [1.125, 2.0, 3.375, "4,5"] * 5
    frame = pd.DataFrame({"x": x, "t": [f"{n},5" for n in range(20)], "price": range(20)})
    frame.to_excel("t.xlsx", index=False)
    inputs = load(None, "t.xlsx").train.inputs
    assert inputs[:4].tolist() == [[1.125, 0.5], [2, 1.5], [3.375, 2.5], [4.5, 3.5]]


def test_odd_parquet_files():
    frame = typed().assign(blob=[b"\xff%d" % n for n in range(12)], items=[[1]] * 12)
    frame.assign(town=frame["town"].str.encode("utf-8")).set_index("size", drop=False).to_parquet(
        "t.pq"
    )
    assert_clean(dataset := load(None, "t.pq"))
    assert "Left out 'blob': it holds binary." in dataset.notes
    parquet.write_table(pyarrow.table([[1], [2]], names=["a", "a"]), "t.pq")
    with pytest.raises(UserError, match="more than one column called 'a'"):
        load(None, "t.pq")


@pytest.mark.parametrize("far", ["XFD1048576", "CV900000"])
def test_a_far_cell_matters_only_on_the_sheet_that_is_needed(far):
    with pd.ExcelWriter("t.xlsx", "openpyxl") as book:
        typed().to_excel(book, sheet_name="data", index=False)
        stray = book.book.create_sheet("stray")
        stray["A1"], stray[far] = 1, 2
        book.book["data"]["XFD1048576"].number_format = "0.0"  # a style alone is no cell
    assert_clean(load(None, "t.xlsx"))
    with pytest.raises(UserError, match="sheet 'stray', has more than the limit"):
        load(None, "t.xlsx", sheet="stray")


def test_size_is_checked_before_any_row_is_split(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 47)
    with pytest.raises(UserError, match="limit of 47 cells"):
        load(with_cell(0, 1, '"a\n"b'))  # which splitting would refuse for its quote
    monkeypatch.setattr(limits, "MAX_CELLS", 48)
    assert len(load(with_cell(0, 1, '"two\nlines"')).train) == 12


def test_the_size_limit_is_on_what_is_unpacked(monkeypatch):
    pd.concat([typed()] * 3000).to_csv("t.csv.gz")
    pd.concat([typed()] * 600).to_excel("t.xlsx")
    monkeypatch.setattr(limits, "MAX_BYTES", 10**6)
    for name in ("t.csv.gz", "t.xlsx"):
        with pytest.raises(UserError, match="limit of 1 MB, unpacked"):
            load(None, name)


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
    with pytest.raises(UserError, match="limit of 1,000 categories"):
        load(text([[f"k{n % 1001}", str(n)] for n in range(3003)], ["key", "price"]))
    with pytest.raises(UserError, match=f"limit of {limits.MAX_ROWS:,} rows"):
        load("a,price\n" + "1,2\n" * (limits.MAX_ROWS + 1000))


def many_rows(kinds):
    """Sorted by their category, with a line break in some cells."""
    keys = [f"k{n * kinds // 60_000}" for n in range(60_000)]
    notes = ["two\nlines" if n % 7 == 0 else "one" for n in range(60_000)]
    return pd.DataFrame({"key": keys, "note": notes, "price": np.arange(60_000) % 97})


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_a_large_table_is_tried_on_rows_from_all_over_it(form):
    getattr(many_rows(1000), f"to_{form}")(f"large.{form}", index=False)
    samples = []
    dataset = DataSource(path=f"large.{form}", target="price").load("regression", samples.append)
    assert len(dataset.train) == 60_000
    assert len(samples[0].train) < 16_000
    assert [len(column.categories) for column in samples[0].schema.inputs] == [1000, 2]


def test_only_a_limit_stops_the_trial_of_a_large_table():
    many_rows(3).to_csv("large.csv", index=False)
    source = DataSource(path="large.csv", target="price")
    with pytest.raises(LimitError):
        source.load("regression", Mock(side_effect=LimitError))
    assert len(source.load("regression", Mock(side_effect=UserError)).train) == 60_000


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
        (text([*ROWS, ["Total sales", "", "", "57060"]]), "Skipped row 14: totals"),
        (
            text([*ROWS, ["Mean", "", "", "4755"], ["Std. dev.", "", "", "2637"]]),
            "rows 14, 15: totals",
        ),
        (text([*ROWS, ["91.25", "", "", "57060"]]), "row 14: its target is the sum"),
        (text([*ROWS[:3], [""] * 4, *ROWS[3:]]), "Skipped row 5: empty"),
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


@pytest.mark.parametrize(
    "rows",
    [
        ["good,n.d.,n.d.", "average,5,6", "poor,,"],
        ["Ann,0.2,0.5", "Bo,0.3,0.5", "Max,0.4,0.5"],
        ["Ann,1,2", "SD,3,4", "Mary Ann,,"],
        ["Max,,"],
        ["Ann,1,2", "Bo"],
    ],
)
def test_predict_gives_one_row_for_each_row_of_data(cli, run, rows):
    kinds = ("good", "average", "poor")
    Path("t.csv").write_text(
        text([[kinds[n % 3], str(n), str(n % 7), str(n)] for n in range(30)], list("kaby"))
    )
    model = run("problem=regression", "data.path=t.csv", "data.target=y").path / "model.json"
    Path("new.csv").write_text("\n".join(["k,a,b", *rows]))
    assert cli("predict", model, "new.csv").out.count("\n") == 1 + len(rows)


def test_a_failed_formula_in_a_saved_sheet_is_a_missing_number():
    rows = [f"{n % 7},{n}" for n in range(20)]
    Path("t.csv").write_text("\n".join(["x,y", "#DIV/0!,3", *rows[:9], "#VALUE!,4", *rows[9:]]))
    inputs = DataSource(path="t.csv", target="y").load("regression").train.inputs
    assert np.flatnonzero(np.isnan(inputs)).tolist() == [0, 10]


@pytest.mark.parametrize(("opening", "closing"), [('"Rose Cottage', 'pipe 5"'), ('"', '"')])
def test_two_stray_quotation_marks_swallow_no_rows(opening, closing):
    rows = [list(row) for row in ROWS]
    rows[2][1], rows[3][1] = opening, closing
    with pytest.raises(UserError, match=r"row 4: a quotation mark .* 2 lines that each read"):
        load(text(rows))


@pytest.mark.parametrize(("label", "summary"), [("Total", np.sum), ("Average", np.mean)])
def test_a_summarys_label_may_stand_in_the_first_column_of_text(label, summary):
    numbers = np.random.default_rng(0).integers(10, 99, (20, 3))
    rows = [[a, b, "pq"[a % 2], y] for a, b, y in numbers]
    a, b, y = summary(numbers, axis=0)
    content = text([list(map(str, row)) for row in (*rows, [a, b, label, y])], [*"abk", "price"])
    assert len(load(content).train) == 20


@pytest.mark.parametrize("header", [HEADER, ["town", "size", "sold", "price"]])
def test_a_closing_remark_with_a_separator_in_it_is_asked_about(header):
    rows = [[row[HEADER.index(name)] for name in header] for row in ROWS]
    content = text(rows, header) + "\nSource: land registry, 2024\n"
    with pytest.raises(UserError, match=r"row 15: .*data\.footer"):
        load(content)
    assert len(load(content, footer=1).train) == 12


@pytest.mark.parametrize("town", ["York", "New York"])
def test_last_rows_that_hold_the_ends_of_scales_are_data(town):
    rows = [
        [town[: 3 + n], doors, seats, "no good" if n else "fine"]
        for doors in ("2", "3", "4", "5more")
        for seats in ("2", "4", "6", "more")
        for n in range(3)
    ]
    Path("t.csv").write_text(text(rows, ["town", "doors", "seats", "verdict"]))
    assert len(DataSource(path="t.csv", target="verdict").load("classification").train) == 48
