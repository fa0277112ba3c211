"""Where a condition may cut a column: at short numbers, between the values that it has."""

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.columns import Column


def thresholds(column: Column, cells: Array, risks: Array, ranks: Array) -> Array:
    """Between all neighbouring values or, if they are more, at `ranks`, which run from 0 to 1.

    `risks` has each row's cost of a wrong answer.
    """
    known = ~np.isnan(cells)
    distinct, members, counts = np.unique(cells[known], return_inverse=True, return_counts=True)
    below = np.arange(len(distinct) - 1)
    if len(below) > len(ranks):
        places = (ranks * (known.sum() - 1)).astype(int)
        below = np.intersect1d(below, np.searchsorted(counts.cumsum(), places, "right"))
    lows, highs = distinct[below], distinct[below + 1]
    if column.kind == "date":  # to the second, as they are printed
        return np.unique(np.round(lows * 86_400) / 86_400)
    # The true boundary may be anywhere in the gap, so the side that risks more gets more of it.
    risk = np.bincount(members, risks[known]) / counts
    shares = risk[below] / (risk[below] + risk[below + 1])
    return np.array(list(map(_short_number, lows.tolist(), highs.tolist(), shares.tolist())))


def _short_number(low: float, high: float, share: float) -> float:
    """A number in [low, high) with few digits, about `share` of the way up."""
    if high - low == 1 and low.is_integer():
        return low
    aim, slack = low + share * (high - low), (high - low) / 4
    rounded = (float(f"{aim:.{digits}g}") for digits in range(1, 18))
    return next(
        (value for value in rounded if abs(value - aim) <= slack and low <= value < high), low
    )
