"""Training decides what a column's cells mean, and later rows follow it."""

import datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rbfmo import RBFRegressor, RuleClassifier, load_model
from rbfmo.data.cells import Convention, read_cell
from rbfmo.data.columns import Column
from rbfmo.data.encoding import encode_column
from rbfmo.data.reader import read_table
from rbfmo.data.source import DataSource
from rbfmo.data.table import FileFormat, as_table
from rbfmo.errors import UserError

pytestmark = pytest.mark.usefixtures("two_folds")

NAN = np.nan
QUICK = {"generations": 3, "random_state": 0}


def write(cells, name):
    pd.DataFrame({"x": cells, "y": range(len(cells))}).to_csv(name, index=False)


def trained(cells, **settings):
    write(cells * (24 // len(cells) + 1), "t.csv")
    return DataSource(path="t.csv", target="y", **settings).load("regression").schema


def later(schema, cells, **settings):
    write(cells, "new.csv")
    return schema.encode(read_table("new.csv", FileFormat(**settings), schema.expected))[:, 0]


def day(iso):
    return (pd.Timestamp(iso) - pd.Timestamp(0)).total_seconds() / 86_400


@pytest.mark.parametrize(
    ("training", "cells", "values"),
    [
        (["01.13.2024", "02.01.2024"], ["01.06.2024", "2024-01-06", "6 Jan 2024"], [19728] * 3),
        (["13/01/2024", "01/02/2024"], ["06/01/2024", "6/1/24", "Jan 6th, 2024"], [19728] * 3),
        (["25-03-99", "24-01-12"], ["24-01-12"], [day("2012-01-24")]),
        (
            ["2024-01-01 10:00+02", "2024-01-02"],
            ["2024-01-06T02:00:00+02", "2024-01-05 18:30-0530"],
            [19728] * 2,
        ),
        (
            ["1/13/2024 1:00 PM", "1/1/2024"],
            ["1/6/2024 12:00 AM", "1/6/2024 12:00 pm"],
            [19728, 19728.5],
        ),
        (["1,5", "2,25"], ["1,125", "1.5", "1 234,5"], [1.125, 1.5, 1234.5]),
        (["1.234,5", "2,25"], ["1.125", "1,125"], [1125, 1.125]),
        (["1,234.5", "2.25"], ["1.125", "1,125"], [1.125, 1125]),
        (["10%", "25%", "0"], ["15%", "0.15"], [0.15, 0.15]),
        (
            ["1:30:00", "0:10:00"],
            ["36:00:00", "1 day, 12:00:00", "P1DT12H", "-1 days +12:00:00"],
            [1.5, 1.5, 1.5, -0.5],
        ),
        (["True", "False"], ["1", "0", "yes", "N", "x", "1.0", ""], [1, 0, 1, 0, 1, 1, NAN]),
        (["ja", "nein"], ["true", "false"], [0, 1]),
        (["1", "0"], ["Yes", "FALSE", "\u2713", ""], [1, 0, 1, NAN]),
        (["Yes", "y", "0", "no", "TRUE"], ["true", "Y", "false"], [1, 1, 0]),
        (["x", ""], ["X", "", "no", "1", "0"], [1, 0, 0, 1, 0]),
        (["1", ""], ["1", "", "yes"], [1, 0, 1]),
        (["x", "y", ""], ["x", "y", "", "1"], [0, 1, NAN, -1]),
        (["01", "1", "2"], ["01", "1", "02"], [0, 1, -1]),
        (["2.1", "2.10", "3"], ["2.1", "2.10"], [0, 1]),
        (["007", "a", "b"], ["007", "7", "7.0"], [0, 0, 0]),
    ],
)
def test_a_cell_has_one_value_alone_and_among_others(training, cells, values):
    schema = trained(training)
    np.testing.assert_array_equal(later(schema, cells), values)
    np.testing.assert_array_equal([later(schema, [cell])[0] for cell in cells], values)
    np.testing.assert_array_equal(
        [read_cell(c, schema.inputs[0].convention) for c in cells], values
    )


@pytest.mark.parametrize(
    ("training", "cells", "message"),
    [
        (["01/13/2024", "02/01/2024"], ["13/01/2024", "06/01/2024"], "row 3.*data.dayfirst"),
        (["2024-01-13", "2024-02-01"], ["06/01/2024"], "data.dayfirst"),
        (["13/01/2024", "01/02/2024"], ["24-01-06"], "two-digit year"),
        (["1,5", "2,25"], ["1.125"], "data.decimal"),
        (["1.5", "2.25"], ["1,125"], "data.decimal"),
        (["1.5", "2.25"], ["1.125", "2,5", "3,5"], "row 2.*data.decimal"),
        (["10%", "25%"], ["15"], "no percent sign"),
        (["10", "25"], ["15%"], "has a percent sign"),
    ],
)
def test_a_later_cell_that_reads_in_two_ways_is_refused(training, cells, message):
    with pytest.raises(UserError, match=message):
        later(trained(training), cells)


def test_a_later_file_may_show_or_state_its_own_way():
    assert later(trained(["1.5", "2.25"]), ["1,125", "2,5"]).tolist() == [1.125, 2.5]
    assert later(trained(["1,5", "2,25"]), ["1.125"], decimal="point") == 1.125
    assert later(trained(["2024-01-13", "2024-02-01"]), ["13/01/2024", "06/01/2024"])[1] == 19728
    assert later(trained(["01/13/2024", "02/01/2024"]), ["06/01/2024"], dayfirst=True) == 19728


def test_settings_of_training_are_remembered():
    assert later(trained(["03/04/2024", "05/04/2024"], dayfirst=True), ["06/01/2024"]) == 19728
    schema = trained(["1.5", "2.5", "-1", "unknown"], missing=["-1", "Unknown"])
    np.testing.assert_array_equal(later(schema, ["-1.00", "unknown", "NA", "3"]), [NAN] * 3 + [3])
    assert np.isnan(schema.encode(as_table(pd.DataFrame({"x": [-1.0]}))))


def test_na_and_case_can_be_kept():
    cells = ["NA", "Aa", "aa", "EU", ""]
    assert trained(cells).inputs[0].categories == ("Aa", "EU")
    assert trained(cells, missing=[]).inputs[0].categories == ("Aa", "EU", "NA")
    np.testing.assert_array_equal(later(trained(cells, exact=["x"]), cells), [2, 0, 3, 1, NAN])


def test_a_blank_that_is_listed_as_missing_is_no_tick():
    with pytest.raises(UserError, match="'x': it is constant"):
        trained(["x", ""], missing=[""])


@given(
    st.floats(-1e12, 1e12),
    st.sampled_from(["{!r}", "{:.3f}", "{:e}", "{:.0f}"]),
    st.sampled_from(".,"),
)
def test_the_quick_way_for_plain_numbers_gives_what_one_cell_gives(number, form, mark):
    cell = form.format(number).replace(".", mark)
    (value,) = encode_column(as_table([[cell]]), "x0", Column("x", "number", decimal=mark))
    assert value == read_cell(cell, Convention("number", {}, (), decimal=mark))
    assert value == float(form.format(number))


@pytest.mark.parametrize(
    ("cells", "kind", "first"),
    [
        (["01", "1", "2"], "text", 0),
        (["10", "20", "30"], "text", 0),
        ([f"{n}.5" for n in range(30)], "number", 0.5),  # as text, it would be left out
        (["2024-01-06", "2024-01-07"], "date", 19728),
        ([datetime.date(2024, 1, 6), datetime.date(2024, 1, 7)], "date", 19728),
        ([Decimal("1.125"), Decimal("2")], "number", 1.125),
        ([datetime.timedelta(hours=36), datetime.timedelta(0)], "number", 1.5),
        ([datetime.time(6), datetime.time(7)], "number", 0.25),
        ([True, None], "text", 1),
    ],
)
def test_the_types_of_a_frame_and_of_parquet_are_kept(cells, kind, first):
    frame = pd.DataFrame({"x": cells * (30 // len(cells)), "y": range(30)})
    frame.to_parquet("t.parquet")
    from_file = DataSource(path="t.parquet", target="y").load("regression")
    model = RBFRegressor(generations=0).fit(frame[["x"]], frame["y"]).model_
    for column in (from_file.schema.inputs[0], model.schema.inputs[0]):
        assert (column.kind, read_cell(frame["x"][0], column.convention)) == (kind, first)
    assert from_file.train.inputs[0, 0] == first


@pytest.mark.parametrize(
    "library", [polars.DataFrame, polars.LazyFrame, pyarrow.table, pd.DataFrame]
)
def test_frames_of_any_library_go_by_name(library):
    rng = np.random.default_rng(0)
    columns = {"a": rng.random(80), "b": rng.random(80), "c": rng.choice(["p", "q"], 80).tolist()}
    y = np.where(columns["a"] > 0.5, "high", "low")
    fitted = RuleClassifier(**QUICK).fit(library(columns), y)
    swapped = library({name: columns[name] for name in "cba"})
    assert (fitted.predict(swapped) == y).all() and (fitted.model_.predict(swapped) == y).all()
    assert list(fitted.feature_names_in_) == list("abc")


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ("0 1", [0, 1]),
        ("0.5 1.0", [0.5, 1.0]),
        ("FALSE TRUE", [False, True]),
        ("01 a", ["01", "a"]),
    ],
)
def test_classes_from_a_file_have_the_type_that_a_frame_gives_them(run, cells, labels):
    Path("t.csv").write_text(
        "x,y\n" + "".join(f"{n},{cells.split()[n // 20]}\n" for n in range(40))
    )
    model = load_model(run("problem=rules", "data.path=t.csv", "data.target=y").path / "model.json")
    answers = model.predict(pd.DataFrame({"x": [0, 39]})).tolist()
    assert answers == labels and list(map(type, answers)) == list(map(type, labels))


def test_codes_that_a_frame_has_made_one_number_are_refused():
    codes = pd.DataFrame({"code": ["2.1", "2.10", "3"] * 20})
    model = RuleClassifier(generations=2, random_state=0).fit(codes, list("abc") * 20)
    assert model.predict(pd.DataFrame({"code": [3]})).tolist() == ["c"]
    with pytest.raises(UserError, match="read this column as text"):
        model.predict(codes.astype(float))
