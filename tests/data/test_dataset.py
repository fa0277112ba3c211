from dataclasses import replace

import numpy as np
import pytest

from rbfmo.data.columns import Column
from rbfmo.data.dataset import Dataset, Rows
from rbfmo.data.schema import Schema
from rbfmo.data.source import DataSource


def dataset(target):
    rows = Rows(np.arange(len(target), dtype=float)[:, None], np.array(target, float))
    return Dataset(Schema((Column("x", "number"),), Column("y", "number")), rows)


def test_the_fingerprint_sees_one_changed_cell():
    data = dataset(np.arange(20))
    changed = replace(data, train=Rows(data.train.inputs, data.train.target + np.eye(20)[7]))
    assert data.fingerprint == dataset(np.arange(20)).fingerprint != changed.fingerprint


def test_what_is_dropped_filled_or_left_out_is_reported(houses):
    houses.loc[[0, 1, 2], "price"] = np.nan
    houses.assign(owner=[f"person {n}" for n in range(120)], country="NO").to_csv(
        "t.csv", index=False
    )
    assert DataSource(path="t.csv", target="price").load("regression").notes == [
        "Read 117 rows. Target: price. Inputs: 2 number (area, age); 1 text (district).",
        "Dropped 3 of 120 rows, which have no target.",
        "'age' is missing in 2 of 117 rows.",
        "Left out 'owner': its text is different in almost every row (117 of 117).",
        "Left out 'country': it is constant.",
    ]


@pytest.mark.parametrize(
    "setting", [{"ignore": ["AGE"]}, {"ignore": "2"}, {"group": "district", "ignore": []}]
)
def test_ignored_and_group_columns_are_not_inputs(houses, setting):
    schema = DataSource(path="houses.csv", target="price", **setting).load("regression").schema
    assert [column.name for column in schema.inputs] == [
        "area",
        "age" if "group" in setting else "district",
    ]
