"""The conditions that a card may have on each column."""

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.columns import Column
from rbfmo.families.conditions import Condition
from rbfmo.families.thresholds import thresholds

# Few, since a threshold that is picked from many fits noise. The tails are where rare classes lie.
_RANKS = np.array([0.01, 0.025, 0.05, *np.arange(1, 14) / 14, 0.95, 0.975, 0.99])
_MAX_CATEGORIES = 20  # the commonest


def column_options(index: int, column: Column, cells: Array) -> list[Condition]:
    """Each is met by the smaller side, so that a blank cell scores like most rows."""
    known = cells[~np.isnan(cells)]
    if column.kind == "text" and not column.ordered:
        counts = np.bincount(known.astype(int))
        common = np.argsort(-counts, kind="stable")[
            : min(np.count_nonzero(counts), _MAX_CATEGORIES)
        ]
        plain = [Condition(index, "in", (code,)) for code in common.tolist()]
    else:
        cuts = thresholds(column, cells, np.ones(len(cells)), _RANKS)
        plain = [Condition(index, "<=", cut) for cut in cuts.tolist()]
    if len(known) < len(cells):  # the two sides then differ in more than their sign
        return list(dict.fromkeys([*plain, *(c.opposite(column) for c in plain)]))
    return list(dict.fromkeys(smaller_side(c, column, cells) for c in plain))


def category_sets(index: int, column: Column, cells: Array, pulls: Array) -> list[Condition]:
    """Sets of the categories whose rows pull the same way most."""
    known = ~np.isnan(cells)
    sums, counts = (np.bincount(cells[known].astype(int), w) for w in (pulls[known], None))
    order = [n for n in np.argsort(sums / (counts + 1), kind="stable").tolist() if counts[n]]
    ends = np.unique(np.linspace(2, len(order) - 2, _MAX_CATEGORIES).astype(int))
    sets = (Condition(index, "in", tuple(sorted(order[:end]))) for end in ends if len(order) > 3)
    return [smaller_side(condition, column, cells) for condition in sets]


def smaller_side(condition: Condition, column: Column, cells: Array) -> Condition:
    other = condition.opposite(column)
    sizes = [np.count_nonzero(c.holds(cells, column)) for c in (condition, other)]
    return other if 0 < sizes[1] < sizes[0] else condition
