"""Encoded rows, ready to learn from."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rbfmo.arrays import Array, Indices, Mask
from rbfmo.data.schema import Schema


@dataclass(frozen=True, eq=False)
class Rows:
    inputs: Array  # (rows, columns): a number, days since 1970 or a category's code; NaN if missing
    target: Array  # a number, or a class's code
    groups: Indices | None = None
    times: Array | None = None
    weights: Array | None = None  # how many rows each one stands for

    def __len__(self) -> int:
        return len(self.target)

    def __getitem__(self, chosen: Indices | Mask) -> Rows:
        return Rows(
            **{name: array[chosen] for name, array in vars(self).items() if array is not None}
        )

    @staticmethod
    def joined(parts: Sequence[Rows]) -> Rows:
        fields = {
            k: [vars(p)[k] for p in parts] for k, v in vars(parts[0]).items() if v is not None
        }
        return Rows(**{name: np.concatenate(arrays) for name, arrays in fields.items()})

    @property
    def counts(self) -> Array:
        """The weights, with a mean of 1: they say how rows compare, and add no evidence."""
        return np.ones(len(self)) if self.weights is None else self.weights / self.weights.mean()

    def mean(self, values: Array | Mask) -> float:
        """Of one value per row, by the rows' weights."""
        return float(np.average(values, weights=self.weights))

    def deviation(self, values: Array) -> float:
        return self.mean((values - self.mean(values)) ** 2) ** 0.5

    def at_most(self, count: int, seed: int = 0) -> Rows:
        """A random sample, in the rows' own order."""
        if len(self) <= count:
            return self
        return self[np.sort(np.random.default_rng(seed).permutation(len(self))[:count])]


@dataclass(frozen=True, eq=False)
class Dataset:
    schema: Schema
    train: Rows
    validation: Rows | None = None  # rows that come with a test function, in the place of folds
    test: Rows | None = None  # plays no part in any search or choice
    notes: Sequence[str] = ()

    @property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr([column.categories for column in self.schema.inputs]).encode())
        for array in vars(self.train).values():
            if array is not None:
                digest.update(np.nan_to_num(array + 0.0, nan=np.inf).tobytes())
        return digest.hexdigest()[:16]
