"""How the training rows were spread, as a model stores it. It holds no row."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat
from scipy import special

from rbfmo.arrays import Array
from rbfmo.data.columns import Column
from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema

_VALUES, _FEWEST_VALUES = 50, 5  # that stand for a column of numbers
_MAX_ROWS, _CORRELATED_ROWS = 100_000, 5_000


@dataclass(frozen=True)
class Marginal:
    """Rising values of one input, each with the share of the rows that it stands for."""

    column: NonNegativeInt
    pairs: Annotated[tuple[tuple[float, PositiveFloat], ...], Field(min_length=1)]
    blank: Annotated[float, Field(ge=0, le=1)] = 0.0  # the share without a value
    whole: bool = True  # whether these are all the values; otherwise most are quantiles

    @cached_property
    def values(self) -> Array:
        return np.array(self.pairs)[:, 0]

    @cached_property
    def shares(self) -> Array:
        """Of the rows that have a value."""
        shares = np.array(self.pairs)[:, 1]
        return shares / shares.sum()

    def at(self, levels: Array) -> Array:
        """The quantiles, where a blank counts as the least value."""
        ends = self.blank + (1 - self.blank) * (self.shares.cumsum() - self.shares)
        return np.append(np.nan, self.values)[np.searchsorted(ends, levels)]


@dataclass(frozen=True)
class Profile:
    """The marginals, and a Gaussian copula that joins them."""

    rows: NonNegativeInt  # 0 if it is only a guess from the columns' ranges
    marginals: tuple[Marginal, ...]
    correlations: tuple[tuple[NonNegativeInt, NonNegativeInt, float], ...] = ()  # by column
    constant: tuple[float, ...] = ()  # the target's mean, or the classes' shares
    weighted: bool = False

    @property
    def columns(self) -> list[int]:
        return [marginal.column for marginal in self.marginals]

    def only(self, columns: Collection[int]) -> "Profile":
        return replace(
            self,
            marginals=tuple(m for m in self.marginals if m.column in columns),
            correlations=tuple(c for c in self.correlations if c[0] in columns and c[1] in columns),
        )

    def check(self, schema: Schema, used: set[int]) -> None:
        categories = ((m.values, len(schema.inputs[m.column].categories)) for m in self.marginals)
        if (
            self != self.only(used)
            or self.columns != sorted(used)
            or any(count and not set(codes) <= set(range(count)) for codes, count in categories)
            or any((np.diff(marginal.values) <= 0).any() for marginal in self.marginals)
            or len(self.constant) != (len(schema.target.categories) or 1)
        ):
            raise ValueError("its profile does not fit its columns")

    def made_up(self, count: int, width: int, seed: int = 0) -> Array:
        """Rows like those of training, as (count, width). Each column keeps its shares."""
        place = {column: n for n, column in enumerate(self.columns)}
        matrix = np.eye(len(place))
        for first, second, correlation in self.correlations:
            matrix[place[first], place[second]] = matrix[place[second], place[first]] = correlation
        variances, directions = np.linalg.eigh(matrix)
        root = directions * np.sqrt(variances.clip(0)) @ directions.T
        normal = np.random.default_rng(seed).normal(size=(count, len(place))) @ root
        levels = (normal.argsort(axis=0).argsort(axis=0) + 0.5) / count
        rows = np.full((count, width), np.nan)
        for marginal, own in zip(self.marginals, levels.T, strict=True):
            rows[:, marginal.column] = marginal.at(own)
        return rows


def profile_of(schema: Schema, rows: Rows, columns: Collection[int]) -> Profile:
    columns, some = sorted(columns), rows.at_most(_MAX_ROWS)
    marginals = (_marginal(n, schema.inputs[n], some.inputs[:, n], some.counts) for n in columns)
    some = some.at_most(_CORRELATED_ROWS)
    scores = np.reshape([_normal_scores(some.inputs[:, n]) for n in columns], (-1, len(some)))
    matrix = scores @ scores.T / len(some)
    clear = np.nonzero(np.triu(np.abs(matrix), 1) > max(3 / np.sqrt(len(some)), 0.1))
    correlations = tuple(
        (columns[i], columns[j], round(float(matrix[i, j]), 4)) for i, j in zip(*clear, strict=True)
    )
    return Profile(len(rows), tuple(marginals), correlations)


def guessed_profile(schema: Schema, columns: Collection[int]) -> Profile:
    """For a model that stores none: even over each range, and over the categories."""

    def even(index: int, column: Column) -> Marginal:
        if column.shares:
            return Marginal(index, column.shares)
        values = np.arange(len(column.categories), dtype=float)
        if column.kind != "text":
            values = np.unique(np.linspace(column.low or 0.0, column.high or 0.0, _VALUES))
        return Marginal(index, tuple((v, 1.0) for v in values), whole=column.kind == "text")

    return Profile(0, tuple(even(n, schema.inputs[n]) for n in sorted(columns)))


def _marginal(index: int, column: Column, cells: Array, counts: Array) -> Marginal:
    if not (known := ~np.isnan(cells)).any():
        return Marginal(index, ((0.0, 1.0),), 1.0)
    values, members = np.unique(cells[known], return_inverse=True)
    shares = np.bincount(members, counts[known]) / counts[known].sum()
    whole = column.kind == "text" or len(values) <= _VALUES
    if not whole:  # a common value stays as it is, and quantiles stand for the others
        rest = shares * (shares < 1 / _VALUES)
        count = max(round(_VALUES * rest.sum()), _FEWEST_VALUES)
        quantiles = np.searchsorted(rest.cumsum(), (np.arange(count) + 0.5) / count * rest.sum())
        shares += np.bincount(quantiles, minlength=len(values)) * rest.sum() / count - rest
    pairs = zip(values[shares > 0].tolist(), map(_short, shares[shares > 0]), strict=True)
    return Marginal(index, tuple(pairs), _short(counts[~known].sum() / counts.sum()), whole)


def _normal_scores(cells: Array) -> Array:
    _, members, ties = np.unique(
        np.where(np.isnan(cells), -np.inf, cells), return_inverse=True, return_counts=True
    )
    scores = special.ndtri((ties.cumsum() - ties / 2) / len(cells))[members]
    return (scores - scores.mean()) / (scores.std() or 1.0)


def _short(share: float) -> float:
    return float(f"{share:.4g}")
