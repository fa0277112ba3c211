"""From encoded columns to the scaled numbers that a network or a linear model sees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat

from rbfmo.arrays import Array
from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema
from rbfmo.exports.expression import Expression, apply, cell

Warp = tuple[float, PositiveFloat]  # (a, b): a cell counts as asinh((cell - a) / b)

_MAX_INDICATORS = 100  # per column; rarer categories have too few rows to learn from
_SAME_SCALE = 1.25  # deviations within this ratio differ only by sampling
_INDICATOR_SCALE = 0.5  # a rare category's own deviation would turn its rows into outliers
_REACH = 0.5  # of the training range, after any warp: how far beyond either end a cell still counts


@dataclass(frozen=True)
class Feature:
    """`(x - offset) / scale`, where x is a column, or 1 if the column is `category` and else 0."""

    column: NonNegativeInt
    category: NonNegativeInt | None
    offset: float  # the training mean, which also stands in for a missing value
    scale: PositiveFloat
    warp: Warp | None = None
    bounds: tuple[float, float] | None = None  # of x

    def values(self, cells: Array) -> Array:
        x = self._unscaled(cells)
        if self.bounds:
            x = x.clip(*self.bounds)
        return np.where(np.isnan(cells), 0.0, (x - self.offset) / self.scale)

    def slopes(self, cells: Array) -> Array:
        """The derivative of `values`."""
        x, (low, high) = self._unscaled(cells), self.bounds or (-np.inf, np.inf)
        stretch = np.hypot(cells - self.warp[0], self.warp[1]) if self.warp else 1
        return np.where((x < low) | (x > high), 0, np.nan_to_num(1 / self.scale / stretch))

    def cells(self, values: Array) -> Array:
        """The inverse of `values`, for a number."""
        x = values * self.scale + self.offset
        return self.warp[0] + self.warp[1] * np.sinh(x.clip(-700, 700)) if self.warp else x

    def expression(self) -> Expression:
        x = (
            cell(self.column)
            if self.category is None
            else apply("in", cell(self.column), self.category)
        )
        if self.warp:
            x = apply("asinh", (x - self.warp[0]) / self.warp[1])
        if self.bounds:
            x = apply("clip", x, *self.bounds)
        return apply("case", apply("missing", cell(self.column)), 0, (x - self.offset) / self.scale)

    def _unscaled(self, cells: Array) -> Array:
        x = cells if self.category is None else cells == self.category
        return np.arcsinh((x - self.warp[0]) / self.warp[1]) if self.warp else x


def number_feature(column: int, rows: Rows, warp: Warp | None = None) -> Feature:
    """For a column that has at least two values."""
    x = Feature(column, None, 0.0, 1.0, warp)._unscaled(rows.inputs[:, column])
    weights = None if rows.weights is None else rows.weights[~np.isnan(x)]
    x = x[~np.isnan(x)]
    mean, reach = float(np.average(x, weights=weights)), _REACH * float(np.ptp(x))
    deviation = float(np.sqrt(np.average((x - mean) ** 2, weights=weights)))
    bounds = (float(x.min()) - reach, float(x.max()) + reach)
    return Feature(column, None, mean, deviation or 1.0, warp, bounds)


def learn_features(schema: Schema, rows: Rows) -> tuple[Feature, ...]:
    features = []
    for index, column in enumerate(schema.inputs):
        filled = ~np.isnan(rows.inputs[:, index])
        known = rows.inputs[filled, index]
        if not len(known) or known.min() == known.max():  # possible inside a fold
            only = float(known[0]) if len(known) else 0.0
            features.append(Feature(index, None, only, 1.0, bounds=(only, only)))
        elif column.kind != "text" or column.ordered:
            features.append(number_feature(index, rows))
        else:
            counts = np.bincount(known.astype(int), rows.counts[filled])
            shares, present = counts / counts.sum(), np.count_nonzero(counts)
            common = np.argsort(-shares, kind="stable")[
                : 1 if present == 2 else min(present, _MAX_INDICATORS)
            ]
            features += [
                Feature(index, int(c), float(shares[c]), _INDICATOR_SCALE) for c in np.sort(common)
            ]
    return _with_shared_scale(features, schema)


def _with_shared_scale(features: list[Feature], schema: Schema) -> tuple[Feature, ...]:
    """Numbers that are already on one scale keep it, so that what is round in them stays round."""
    numbers = [f for f in features if schema.inputs[f.column].kind == "number"]
    scales = [feature.scale for feature in numbers]
    if not scales or max(scales) > _SAME_SCALE * min(scales):
        return tuple(features)
    return tuple(replace(f, scale=float(np.mean(scales))) if f in numbers else f for f in features)


def scaled(features: Sequence[Feature], values: Array) -> Array:
    """Map (rows, inputs) to (features + 1, rows), whose last row is all ones."""
    return np.array([*(f.values(values[:, f.column]) for f in features), np.ones(len(values))])
