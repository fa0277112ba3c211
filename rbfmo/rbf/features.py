"""From encoded columns to the scaled numbers that a network sees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rbfmo.data.columns import UNSEEN
from rbfmo.data.schema import Schema
from rbfmo.errors import UserError
from rbfmo.rbf.network import Array

_MAX_INDICATORS = 100  # per column; rarer categories have too few rows to learn from
_MAX_FEATURES = 2_000
_SAME_SCALE = 1.25  # deviations within this ratio differ only by sampling
_INDICATOR_SCALE = 0.5  # a rare category's own deviation would turn its rows into outliers


@dataclass(frozen=True)
class Feature:
    """`(x - offset) / scale`, where x is a column, or 1 if the column is `category` and else 0."""

    column: int
    category: int | None
    offset: float  # the training mean, which also stands in for a missing or unseen value
    scale: float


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
    if len(features) > _MAX_FEATURES:
        raise UserError(
            f"the columns and their categories make {len(features):,} inputs; a network's limit is "
            f"{_MAX_FEATURES:,}. List some columns in data.ignore"
        )
    return _with_shared_scale(features, schema)


def _with_shared_scale(features: list[Feature], schema: Schema) -> tuple[Feature, ...]:
    """Numbers that are already on one scale keep it, so that what is round in them stays round."""
    numbers = [f for f in features if schema.inputs[f.column].kind == "number"]
    scales = [feature.scale for feature in numbers]
    if not scales or max(scales) > _SAME_SCALE * min(scales):
        return tuple(features)
    return tuple(replace(f, scale=float(np.mean(scales))) if f in numbers else f for f in features)


def scaled(features: Sequence[Feature], schema: Schema, values: Array) -> Array:
    """Return (features + 1, rows), whose last row is all ones."""
    inputs = np.ones((len(features) + 1, len(values)))
    for row, feature in zip(inputs, features, strict=False):
        cells = values[:, feature.column]
        unknown = np.isnan(cells) | (
            (cells == UNSEEN) & (schema.inputs[feature.column].kind == "text")
        )
        raw = cells if feature.category is None else cells == feature.category
        row[:] = np.where(unknown, 0.0, (raw - feature.offset) / feature.scale)
    return inputs
