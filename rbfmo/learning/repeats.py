"""Rows that are copies of each other. They are one observation, not several that agree."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rbfmo.arrays import Array, Indices
from rbfmo.data.dataset import Rows
from rbfmo.data.limits import MAX_CELLS, MAX_ROWS
from rbfmo.data.schema import Schema

_MIN_DISTINCT = 10  # fewer different rows than this are patterns that will come again
_FEW_VALUES = 20  # a column with no more is a code or a scale, which is meant to repeat
_FEW_REPEATS = 10
_SORTED = 4  # columns


def observations(schema: Schema, rows: Rows) -> Rows:
    """Return each row once, weighted by its copies, so that no split can part them.

    A table of a few coarse columns repeats rows by chance. Those are separate observations, whose
    number is evidence, and they stay apart. Either way, a whole weight is that many repeats. The
    rows are sorted, so that the order of a file plays no part.
    """
    rows = rows[_order(rows)]
    same_inputs = _identity(rows.inputs)
    same = _identity(np.column_stack([same_inputs, rows.target]))
    first = np.unique(same, return_index=True)[1]
    repeats = _repeats(rows, distinct=len(first))
    if len(first) == repeats.sum():
        return _without_even_weights(rows)
    if len(first) >= _MIN_DISTINCT and not _by_chance(schema, rows, repeats, same, same_inputs):
        weights = np.bincount(same, rows.weights).astype(float)
        return _without_even_weights(replace(rows[first], weights=weights))
    if repeats.sum() == len(rows):
        return _without_even_weights(rows)
    return replace(rows, weights=None)[np.repeat(np.arange(len(rows)), repeats)]


def _order(rows: Rows) -> Indices:
    """By the first cells, which a change of units leaves in order, and then by all of them."""
    rest = pd.util.hash_pandas_object(pd.DataFrame(rows.inputs + 0.0), index=False)
    others = (own for own in (rows.times, rows.groups) if own is not None)
    return np.lexsort((*others, rest.to_numpy(), rows.target, *rows.inputs.T[:_SORTED]))


def _repeats(rows: Rows, distinct: int) -> Indices:
    """How many rows each one stands for, where the weights can be counts.

    Large ones on rows that themselves repeat are a survey's, which add no evidence.
    """
    if rows.weights is None or (rows.weights % 1).any():
        return np.ones(len(rows), np.intp)
    total = rows.weights.sum()
    counted = distinct == len(rows) or total <= _FEW_REPEATS * len(rows)
    fits = total <= MAX_ROWS and total * rows.inputs.shape[1] <= MAX_CELLS
    return rows.weights.astype(np.intp) if counted and fits else np.ones(len(rows), np.intp)


def _without_even_weights(rows: Rows) -> Rows:
    return rows if rows.weights is None or np.ptp(rows.weights) else replace(rows, weights=None)


def _by_chance(
    schema: Schema, rows: Rows, repeats: Indices, same: Indices, same_inputs: Indices
) -> bool:
    def matching(cells: Array | Indices) -> float:
        """The share of all pairs of cells that are equal."""
        counts, total = (
            np.bincount(np.unique(cells, return_inverse=True)[1], repeats),
            repeats.sum(),
        )
        return float(counts @ (counts - 1) / (total * (total - 1)))

    numeric = [column.kind != "text" for column in schema.inputs]
    columns = list(zip(rows.inputs.T, numeric, strict=True))
    if any(numeric):  # with categories alone, the target may simply be looked up
        columns.append((rows.target, schema.target.kind != "text"))
    chance = np.prod([matching(cells) * (_used(cells) if own else 1) for cells, own in columns])
    # Separate observations of the same inputs differ in their targets, unless there is no noise.
    differing = 1 - matching(same) / matching(same_inputs)
    return bool(repeats.sum() * chance > 1 or differing > (1 - matching(rows.target)) / 4)


def _identity(values: Array) -> Indices:
    """Number the different rows, in the order in which they first appear."""
    return pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(values + 0.0), index=False))[0]


def _used(cells: Array) -> float:
    """Copies raise the matches in a finely measured column, which its unused values give away."""
    gaps = np.diff(np.unique(cells[~np.isnan(cells)]))
    return float(gaps.min() / np.median(gaps)) if len(gaps) >= _FEW_VALUES else 1.0
