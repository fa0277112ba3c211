"""Finding the best condition for weighted rows, from one histogram per column."""

import math

import numpy as np

from rbfmo.arrays import Array, Indices
from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema
from rbfmo.families.conditions import Condition
from rbfmo.families.rules.leaves import Leaves
from rbfmo.families.thresholds import thresholds

_RANKS = np.linspace(0, 1, 255)
_CHARGE_PER_BIT = 0.25  # of the stake, per bit that names the condition


class Splitter:
    def __init__(self, schema: Schema, rows: Rows, inputs: Array, leaves: Leaves) -> None:
        """`rows` give the thresholds, and `inputs` are the rows to split."""
        self.cuts: list[Array | None] = []  # None for unordered categories
        # Per column: the charge for a threshold, or for a set of 1, 2, ... categories.
        self._charges: list[list[float]] = []
        bins, costs = [], leaves.costs
        per_bit = _CHARGE_PER_BIT * (_stake(costs, rows) + leaves.ranking)
        risks = np.ptp(costs, axis=1)[rows.target.astype(int)] + 1e-9  # of a wrong answer, per row
        for column, real, cells in zip(schema.inputs, rows.inputs.T, inputs.T, strict=True):
            if column.kind == "text" and not column.ordered:
                cuts, found, count = None, cells, len(column.categories)
                choices = [math.comb(count, size) for size in range(1, count + 1)]
            else:
                cuts = thresholds(column, real, risks, _RANKS)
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


def _stake(costs: Array, rows: Rows) -> float:
    """What one lucky row can be worth: the dearest error.

    Where costs are lopsided, a few such errors outweigh all that rules could save, so it is capped
    at a hundredth of that. It is never below the cheapest error.
    """
    regrets = costs - costs.min(axis=1, keepdims=True)
    avoidable = (np.bincount(rows.target.astype(int), rows.counts, len(costs)) @ regrets).min()
    cheapest = regrets[regrets > 0].min(initial=regrets.max())
    return float(np.clip(avoidable / 100, cheapest, regrets.max()))
