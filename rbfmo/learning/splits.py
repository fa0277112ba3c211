"""Which rows each fold learns from, and on which it is checked."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rbfmo.arrays import Array, Indices
from rbfmo.data.dataset import Rows
from rbfmo.errors import UserError

_FOLDS = 5
_ENOUGH = 1_200  # held-out rows; further folds would narrow the range by little
_MAX_HELD = 50_000  # per fold


class Split(NamedTuple):
    train: Indices
    held: Indices


def split(rows: Rows, *, stratified: bool, folds: int, seed: int) -> list[Split]:
    """With `folds` at 0, as many of five folds as hold out enough rows: on a large table, one."""
    rng = np.random.default_rng(seed)
    if rows.times is None:
        every = _at_random(rows, stratified, folds, int(rng.integers(2**32)))
    else:
        every = _by_time(rows.times, rows.groups, folds)
    splits: list[Split] = []
    for train, held in every:
        splits.append(Split(train, np.sort(rng.permutation(held)[:_MAX_HELD])))
        checked = np.concatenate([held for _, held in splits])
        if not folds and rows.times is None and _evidence(rows[checked], stratified) >= _ENOUGH:
            break
    return splits


def _evidence(rows: Rows, stratified: bool) -> int:
    """How many observations these are worth: a group is one, and a rare class sets the limit."""
    count = len(rows) if rows.groups is None else len(np.unique(rows.groups))
    others = len(rows) - np.bincount(rows.target.astype(int)).max() if stratified else count
    return int(min(count, 10 * others))


def _at_random(rows: Rows, stratified: bool, folds: int, seed: int) -> Iterator[Split]:
    if rows.groups is None:
        count = _count(folds, len(rows), "rows")
    elif (groups := len(np.unique(rows.groups))) < 2:
        raise UserError("data.group: at least 2 groups are needed")
    else:
        count = _count(folds, groups, "groups")
    even = stratified and np.bincount(rows.target.astype(int)).max() >= count
    fold = (_of_rows if rows.groups is None else _of_groups)(rows, even, count, seed)
    pairs = ((np.flatnonzero(fold != n), np.flatnonzero(fold == n)) for n in range(count))
    # Classes that follow the groups can leave a fold empty.
    return (Split(train, held) for train, held in pairs if len(train) and len(held))


def _of_rows(rows: Rows, even: bool, count: int, seed: int) -> Indices:
    """Each row's fold, as by scikit-learn's `KFold` or `StratifiedKFold`, which load slowly."""
    rng, fold = np.random.RandomState(seed), np.empty(len(rows), np.intp)
    dealt = np.arange(len(rows)) % count
    if not even:
        fold[rng.permutation(len(rows))] = np.sort(dealt)
        return fold
    for label in dict.fromkeys(rows.target.tolist()):
        members = np.flatnonzero(rows.target == label)
        own, dealt = np.split(dealt, [len(members)])
        fold[members] = rng.permutation(np.sort(own))
    return fold


def _of_groups(rows: Rows, even: bool, count: int, seed: int) -> Indices:
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

    kind = StratifiedGroupKFold if even else GroupKFold
    pairs = kind(count, shuffle=True, random_state=seed).split(
        rows.inputs, rows.target, rows.groups
    )
    fold = np.empty(len(rows), np.intp)
    with warnings.catch_warnings(action="ignore"):  # that a rare class cannot be in every fold
        for number, (_, held) in enumerate(pairs):
            fold[held] = number
    return fold


def _by_time(times: Array, groups: Indices | None, folds: int) -> Iterator[Split]:
    """Cut the later half of the rows into periods. Each is checked by all that came before it."""
    moments = np.unique(times)
    if len(moments) < 2:
        raise UserError("data.time: at least 2 different times are needed")
    count = _count(folds, len(moments) - 1, "different times, less one")
    starts = np.quantile(times, np.linspace(0.5, 1, count, endpoint=False), method="higher")
    starts = np.unique(np.maximum(starts, moments[1]))
    found = False
    for start, end in zip(starts, [*starts[1:], np.inf], strict=True):
        train, held = times < start, (start <= times) & (times < end)
        if groups is not None:  # those on both sides are dealt to one side or the other
            shared = np.intersect1d(groups[train], groups[held])
            train &= ~np.isin(groups, shared[1::3])
            held &= ~np.isin(groups, np.setdiff1d(shared, shared[1::3]))
        if train.any() and held.any():
            found = True
            yield Split(np.flatnonzero(train), np.flatnonzero(held))
    if not found:
        raise UserError("data.group: at least 2 groups are needed")


def _count(folds: int, available: int, what: str) -> int:
    if folds > available:
        raise UserError(f"data.folds: at most {available}, the number of {what}; got {folds}")
    return folds or min(_FOLDS, available)
