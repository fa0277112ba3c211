from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rbfmo.data.columns import Column
from rbfmo.data.dataset import Dataset, Rows
from rbfmo.data.schema import Schema
from rbfmo.data.source import DataSource
from rbfmo.rbf.problem import NetworkProblem


def dataset(target, kind="number", groups=None, folds=0):
    rows = Rows(np.arange(len(target), dtype=float)[:, None], np.array(target, float), groups)
    return Dataset(Schema((Column("x", "number"),), Column("y", kind)), rows, folds=folds)


@given(st.integers(0, 1000))
def test_groups_stay_on_one_side_of_every_split(seed):
    groups = np.random.default_rng(seed).integers(12, size=80)
    data = dataset(np.arange(80), groups=groups, folds=4)
    tested = []
    for index in range(4):
        fold = data.fold(index, seed)
        problem = NetworkProblem(data=fold, seed=seed)
        searched = np.round(
            problem.rows.target * problem.target_scale + problem.target_mean
        ).astype(int)
        assert not set(fold.train.groups) & set(fold.test.groups)
        assert not set(groups[searched]) & set(problem.held_out.groups)
        tested += fold.test.target.tolist()
    assert sorted(tested) == list(range(80))


def test_folds_share_each_class_evenly():
    data = dataset([0] * 70 + [1] * 30, "text", folds=10)
    assert [data.fold(n, 0).test.target.sum() for n in range(10)] == [3] * 10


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
        "'age' is missing in 2 of 117 rows; its average fills them.",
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
