"""Finding the best condition for weighted rows, from one histogram per column."""

import math

import numpy as np

from rbfmo.arrays import Array, Indices
from rbfmo.data.columns import Column
from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema
from rbfmo.families.rules.conditions import Condition

_MAX_CUTS = 255
_CHARGE_PER_BIT = 0.25  # of the stake, per bit that names the condition


class Splitter:
    def __init__(self, schema: Schema, rows: Rows, costs: Array) -> None:
        self.cuts: list[Array | None] = []  # None for unordered categories
        # Per column: the charge for a threshold, or for a set of 1, 2, ... categories.
        self._charges: list[list[float]] = []
        bins, per_bit = [], _CHARGE_PER_BIT * _stake(costs, rows.target)
        risks = np.ptp(costs, axis=1)[rows.target.astype(int)] + 1e-9  # of a wrong answer, per row
        for column, cells in zip(schema.inputs, rows.inputs.T, strict=True):
            if column.kind == "text" and not column.ordered:
                cuts, found, count = None, cells, len(column.categories)
                choices = [math.comb(count, size) for size in range(1, count + 1)]
            else:
                cuts = _cuts(column, cells, risks)
                found, choices = np.searchsorted(cuts, cells), [2 * max(1, len(cuts))]
            self.cuts.append(cuts)
            self._charges.append([per_bit * math.log2(n) for n in choices])
            bins.append(np.where(np.isnan(cells), 0, found + 1).astype(np.int16))  # bin 0: missing
        self._bins = np.array(bins)
        self._widths = np.maximum(self._bins.max(axis=1) + 1, 2).tolist()

    def charge(self, condition: Condition) -> float:
        """A condition picked from many fits noise more easily, so it must save more."""
        return self._charges[condition.column][
            max(0, len(condition.value) - 1) if condition.test == "in" else 0
        ]

    def best(self, rows: Indices, losses: Array, columns: Indices) -> Condition | None:
        """The condition with the lowest sum of its rows' losses and its charge."""
        least, found = math.inf, None
        for column in columns.tolist():
            sums = np.bincount(self._bins[column].take(rows), losses, self._widths[column])[1:]
            cuts, charges = self.cuts[column], self._charges[column]
            if cuts is None:
                order = sums.argsort(kind="stable")
                totals = sums[order].cumsum() + charges[: len(order)]
                if totals[last := totals[: max(1, len(charges) - 1)].argmin()] < least:
                    least, found = (
                        totals[last],
                        Condition(column, "in", tuple(sorted(order[: last + 1].tolist()))),
                    )
            elif len(cuts):
                running = sums.cumsum()
                below = running[: len(cuts)]
                totals = np.concatenate([below, running[-1] - below])
                if (total := totals[totals.argmin()]) + charges[0] < least:
                    ties = (totals <= total + 1e-9).nonzero()[0]
                    # The middle leaves a margin.
                    above, at = divmod(ties[len(ties) // 2], len(cuts))
                    least, found = (
                        total + charges[0],
                        Condition(column, ">" if above else "<=", float(cuts[at])),
                    )
        return found

    def random(self, column: int, rng: np.random.Generator) -> Condition:
        cuts = self.cuts[column]
        if cuts is None:
            return Condition(column, "in", (int(rng.integers(self._widths[column] - 1)),))
        threshold = float(cuts[rng.integers(len(cuts))]) if len(cuts) else 0.0
        return Condition(column, "<=" if rng.random() < 0.5 else ">", threshold)


def _stake(costs: Array, target: Array) -> float:
    """What one lucky row can be worth: the dearest error.

    Where costs are lopsided, a few such errors outweigh all that rules could save, so it is capped
    at a hundredth of that. It is never below the cheapest error.
    """
    regrets = costs - costs.min(axis=1, keepdims=True)
    avoidable = (np.bincount(target.astype(int), minlength=len(costs)) @ regrets).min()
    cheapest = regrets[regrets > 0].min(initial=regrets.max())
    return float(np.clip(avoidable / 100, cheapest, regrets.max()))


def _cuts(column: Column, cells: Array, risks: Array) -> Array:
    """Thresholds between neighbouring values, at evenly spaced ranks if there are many."""
    known = ~np.isnan(cells)
    distinct, members, counts = np.unique(cells[known], return_inverse=True, return_counts=True)
    below = np.arange(len(distinct) - 1)
    if len(below) > _MAX_CUTS:
        ranks = np.linspace(0, known.sum() - 1, _MAX_CUTS).astype(int)
        below = np.intersect1d(below, np.searchsorted(counts.cumsum(), ranks, "right"))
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
