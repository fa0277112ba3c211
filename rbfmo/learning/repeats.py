"""Rows that are copies of each other. They are one observation, not several that agree."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rbfmo.arrays import Array, Indices
from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema

_MIN_DISTINCT = 10  # fewer different rows than this are patterns that will come again
_FEW_VALUES = 20  # a column with no more is a code or a scale, which is meant to repeat


def merge_copies(schema: Schema, rows: Rows) -> Rows:
    """Return each row once, weighted by its copies. So no split can part them.

    A table of a few coarse columns repeats rows by chance. Those are separate observations, whose
    number is evidence, and they stay as they are.
    """
    same_inputs = _identity(rows.inputs)
    same = _identity(np.column_stack([same_inputs, rows.target]))
    first = np.unique(same, return_index=True)[1]
    if not _MIN_DISTINCT <= len(first) < len(rows):
        return rows
    numeric = [column.kind != "text" for column in schema.inputs]
    chances = list(map(_chance_of_a_match, rows.inputs.T, numeric))
    if any(numeric):  # with categories alone, the target may simply be looked up
        chances.append(_chance_of_a_match(rows.target, schema.target.kind != "text"))
    # Separate observations of the same inputs differ in their targets, unless there is no noise.
    differing = 1 - _matching_pairs(same) / _matching_pairs(same_inputs)
    if len(rows) * np.prod(chances) > 1 or differing > (1 - _matching_pairs(rows.target)) / 4:
        return rows
    weights = np.bincount(same, rows.weights).astype(float)
    return replace(rows[first], weights=weights)


def _identity(values: Array) -> Indices:
    """Number the different rows, in the order in which they first appear."""
    return pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(values + 0.0), index=False))[0]


def _matching_pairs(cells: Array | Indices) -> float:
    """The share of all pairs of cells that are equal."""
    counts = np.unique(cells, return_counts=True)[1].astype(float)
    return float(counts @ (counts - 1) / (len(cells) * (len(cells) - 1)))


def _chance_of_a_match(cells: Array, numeric: bool) -> float:
    """How often two separate observations agree in this column."""
    gaps = np.diff(np.unique(cells[~np.isnan(cells)]))
    # Copies raise the matches in a finely measured column, which its unused values give away.
    used = gaps.min() / np.median(gaps) if numeric and len(gaps) >= _FEW_VALUES else 1.0
    return _matching_pairs(cells) * float(used)
