"""Encoded rows, ready for a search, and the ways to split them."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from rbfmo.data.columns import Array
from rbfmo.data.schema import Schema
from rbfmo.errors import UserError

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Rows:
    inputs: Array
    target: Array
    groups: Indices | None = None

    def __len__(self) -> int:
        return len(self.target)

    def __getitem__(self, chosen: Indices | NDArray[np.bool_]) -> Rows:
        groups = None if self.groups is None else self.groups[chosen]
        return Rows(self.inputs[chosen], self.target[chosen], groups)


@dataclass(frozen=True, eq=False)
class Dataset:
    schema: Schema
    train: Rows
    test: Rows | None = None  # never reaches a search
    folds: int = 0
    notes: Sequence[str] = ()

    @property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr([column.categories for column in self.schema.inputs]).encode())
        for array in (self.train.inputs, self.train.target, self.train.groups):
            if array is not None:
                digest.update(np.nan_to_num(array + 0.0, nan=np.inf).tobytes())
        return digest.hexdigest()[:16]

    def parts(self, count: int, rng: np.random.Generator) -> Indices:
        """Deal the training rows into `count` even parts, and return each row's part.

        Groups stay whole, and each class is spread evenly. The target's values are used for no
        more than that.
        """
        rows = self.train
        groups = np.arange(len(rows)) if rows.groups is None else rows.groups
        _, first, member, sizes = np.unique(
            groups, return_index=True, return_inverse=True, return_counts=True
        )
        classes = rows.target[first] if self.schema.target.kind == "text" else np.zeros(len(first))
        order = np.lexsort((rng.random(len(first)), classes))
        part, filled = np.empty(len(first), np.intp), [0] * count
        for group in order.tolist():
            part[group] = lightest = filled.index(min(filled))
            filled[lightest] += sizes[group]
        return part[member]

    def fold(self, index: int, seed: int) -> Dataset:
        held = self.parts(self.folds, np.random.default_rng([seed, self.folds])) == index
        return replace(self, train=self.train[~held], test=self.train[held], folds=0)

    def __post_init__(self) -> None:
        groups = self.train.groups
        units, what = (
            (len(self.train), "rows") if groups is None else (len(np.unique(groups)), "groups")
        )
        if units < 2:
            raise UserError("data.group: at least 2 groups are needed, and 3 with data.folds")
        if self.folds > units:
            raise UserError(f"data.folds: at most {units}, the number of {what}; got {self.folds}")
