import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rbfmo.data.columns import Column
from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema
from rbfmo.errors import UserError
from rbfmo.learning.repeats import observations
from rbfmo.learning.splits import split

seeds = st.integers(0, 1000)


def rows(target, **more):
    return Rows(np.zeros((len(target), 1)), np.array(target, float), **more)


@given(seeds, st.booleans(), st.sampled_from([0, 3]))
def test_groups_stay_whole_and_every_row_is_held_out_once(seed, stratified, folds):
    rng = np.random.default_rng(seed)
    groups = rng.integers(12, size=80)
    splits = split(
        rows(rng.integers(2, size=80), groups=groups), stratified=stratified, folds=folds, seed=seed
    )
    assert all(set(groups[train]).isdisjoint(groups[held]) for train, held in splits)
    assert sorted(np.concatenate([held for _, held in splits])) == list(range(80))


@given(seeds, st.sampled_from([None, "panel", "in turn"]))
def test_with_times_every_held_out_row_is_later_than_every_training_row(seed, grouping):
    rng = np.random.default_rng(seed)
    times = rng.integers(30, size=120).astype(float)
    groups = {None: None, "panel": rng.integers(6, size=120), "in turn": times.astype(int) // 4}[
        grouping
    ]
    splits = split(rows(times, times=times, groups=groups), stratified=False, folds=0, seed=seed)
    assert len(splits) >= 3
    for train, held in splits:
        assert times[train].max() < times[held].min()
        assert groups is None or set(groups[train]).isdisjoint(groups[held])


def test_folds_share_each_class_evenly():
    data = rows([0] * 70 + [1] * 30)
    assert [
        data.target[held].sum() for _, held in split(data, stratified=True, folds=10, seed=0)
    ] == [3] * 10


@pytest.mark.parametrize(
    ("count", "rare", "folds"),
    [(1000, 500, 5), (5000, 2500, 2), (6000, 3000, 1), (10_000, 100, 5)],
)
def test_a_large_table_needs_only_a_holdout_unless_a_class_is_rare(count, rare, folds):
    assert len(split(rows(np.arange(count) < rare), stratified=True, folds=0, seed=0)) == folds


@pytest.mark.parametrize(
    ("groups", "message"), [(1, "at least 2 groups"), (3, "at most 3, the number of groups")]
)
def test_too_few_groups_are_refused(groups, message):
    with pytest.raises(UserError, match=message):
        split(rows(range(30), groups=np.arange(30) % groups), stratified=False, folds=4, seed=0)


def merged(inputs, target, kind="number", target_kind="number"):
    schema = Schema((Column("x", kind),) * inputs.shape[1], Column("y", target_kind))
    return observations(schema, Rows(inputs.astype(float), target.astype(float)))


@given(seeds, st.sampled_from(["fine", "one column", "digits", "grid"]))
def test_copies_become_weights(seed, form):
    rng = np.random.default_rng(seed)
    inputs, target = {
        "fine": (rng.normal(size=(60, 4)), rng.integers(2, size=60)),
        "one column": (rng.normal(size=(60, 1)), rng.integers(2, size=60)),
        "digits": (
            rng.choice(10**4, 60, replace=False)[:, None] // [1, 10, 100, 1000] % 10,
            rng.integers(2, size=60),
        ),
        "grid": (np.arange(60)[:, None], rng.normal(size=60)),
    }[form]
    copies = rng.integers(1, 5, size=60)
    kept = merged(np.repeat(inputs, copies, axis=0), np.repeat(target, copies))
    assert sorted(np.c_[kept.inputs, kept.weights].tolist()) == sorted(
        np.c_[inputs, copies].tolist()
    )


@given(seeds, st.sampled_from(["xor", "ages", "lookup", "products"]))
def test_rows_that_repeat_by_chance_stay_separate_observations(seed, form):
    rng = np.random.default_rng(seed)
    bits, code = rng.integers(2, size=(600, 5)), rng.integers(30, size=600)
    arguments = {
        "xor": (bits, bits[:, 0] ^ bits[:, 1]),
        "ages": (18 + code[:, None], rng.random(600) < 0.03),
        "lookup": (code[:, None], code**2, "text"),
        "products": (rng.normal(size=(30, 6))[code], rng.random(600) < code / 30),
    }[form]
    assert len(merged(*arguments)) == 600
