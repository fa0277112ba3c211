"""A place in a rule list, and what a rule in that place would save."""

import numpy as np

from rbfmo.arrays import Array, Indices
from rbfmo.families.conditions import Condition
from rbfmo.families.rules.rule import Conjunction, RuleList, conjunction
from rbfmo.families.rules.training import Training


class Slot:
    """A new rule before `rules[place]`, with these `losses` by class. Without, that rule itself."""

    def __init__(
        self, training: Training, rules: RuleList, place: int, losses: Array | None = None
    ) -> None:
        self._training, bits = training, training.bits
        below = [bits.leaf(rows).losses for rows in bits.decided(rules)[place:]]
        self._before, self._after = rules[:place], rules[place + (losses is None) :]
        losses = below.pop(0) if losses is None else losses
        self._reaching = bits.decided(self._before)[-1]
        otherwise = np.full(len(bits.inputs), len(self._after))
        for position, rows in enumerate(bits.decided(self._after)[:-1]):
            otherwise[bits.mask(rows)] = position
        # Per row: how much dearer this rule's answer is than the one that the row would get below.
        self._losses = np.einsum(
            "nk,kn->n", (losses - np.array(below)).take(otherwise, axis=0), bits.truth
        )

    def filled(self, conditions: Conjunction) -> RuleList:
        return (*self._before, conditions, *self._after)

    def loss(self, conditions: Conjunction) -> float:
        return float(self._losses[self._rows(conditions)].sum()) + sum(
            map(self._training.splitter.charge, conditions)
        )

    def narrowed(
        self,
        conditions: Conjunction,
        columns: Indices,
        optimism: float = 0.0,
        max_rows: int | None = None,
    ) -> Conjunction:
        """Add the best condition on these columns.

        With `optimism` near 1, rows count by how much better than average they suit the rule. That
        finds first conditions which pay only once others join them.
        """
        rows = self._rows(conditions)
        if not len(rows):
            return conditions
        stride = 1 + len(rows) // max_rows if max_rows else 1
        rows = rows[::stride]
        losses = stride * self._losses[rows]
        if optimism:
            losses -= optimism * max(losses.sum() / len(rows), 0)
        best: Condition | None = self._training.splitter.best(rows, losses, columns)
        return conjunction((*conditions, best)) if best else conditions

    def _rows(self, conditions: Conjunction) -> Indices:
        bits = self._training.bits
        return bits.mask(self._reaching & bits.meeting(conditions)).nonzero()[0]
