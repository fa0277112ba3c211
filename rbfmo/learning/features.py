"""From encoded columns to the scaled numbers that a network or a linear model sees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat

from rbfmo.arrays import Array
from rbfmo.data.schema import Schema
from rbfmo.exports.expression import Expression, apply, cell

_MAX_INDICATORS = 100  # per column; rarer categories have too few rows to learn from
_SAME_SCALE = 1.25  # deviations within this ratio differ only by sampling
_INDICATOR_SCALE = 0.5  # a rare category's own deviation would turn its rows into outliers


@dataclass(frozen=True)
class Feature:
    """`(x - offset) / scale`, where x is a column, or 1 if the column is `category` and else 0."""

    column: NonNegativeInt
    category: NonNegativeInt | None
    offset: float  # the training mean, which also stands in for a missing value
    scale: PositiveFloat
    warp: tuple[float, PositiveFloat] | None = None  # (a, b): x is asinh((cell - a) / b)

    def values(self, cells: Array) -> Array:
        x = cells if self.category is None else cells == self.category
        if self.warp:
            x = np.arcsinh((x - self.warp[0]) / self.warp[1])
        return np.where(np.isnan(cells), 0.0, (x - self.offset) / self.scale)

    def slopes(self, cells: Array) -> Array | float:
        """The derivative of `values`."""
        return 1 / self.scale / (np.hypot(cells - self.warp[0], self.warp[1]) if self.warp else 1)

    def expression(self) -> Expression:
        x = (
            cell(self.column)
            if self.category is None
            else apply("in", cell(self.column), self.category)
        )
        if self.warp:
            x = apply("asinh", (x - self.warp[0]) / self.warp[1])
        return apply("case", apply("missing", cell(self.column)), 0, (x - self.offset) / self.scale)


def learn_features(schema: Schema, values: Array) -> tuple[Feature, ...]:
    features = []
    for index, column in enumerate(schema.inputs):
        known = values[~np.isnan(values[:, index]), index]
        if not len(known) or known.min() == known.max():  # possible inside a fold
            features.append(Feature(index, None, float(known[0]) if len(known) else 0.0, 1.0))
        elif column.kind != "text" or column.ordered:
            features.append(Feature(index, None, float(known.mean()), float(known.std())))
        else:
            shares = np.bincount(known.astype(int)) / len(known)
            present = np.count_nonzero(shares)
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
