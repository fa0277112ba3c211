"""A place in a rule list, and what a rule in that place would save."""

import numpy as np

from rbfmo.arrays import Indices
from rbfmo.families.rules.conditions import Condition, Conjunction, RuleList, conjunction
from rbfmo.families.rules.training import Training


class Slot:
    """With a `label`, a new rule before `rules[place]`. Without, that rule itself."""

    def __init__(
        self, training: Training, rules: RuleList, place: int, label: int | None = None
    ) -> None:
        self._training, bits = training, training.bits
        labels = bits.labels(rules)
        self._before, self._after = rules[:place], rules[place + (label is None) :]
        label = labels.pop(place) if label is None else label
        self._reaching = bits.decided(self._before)[-1]
        otherwise = np.zeros(len(bits.rows), np.intp)
        for answer, answered in enumerate(bits.answers(self._after, labels[place:])):
            if answer and answered:
                otherwise[bits.mask(answered)] = answer
        # Per row: how much dearer this rule's answer is than the one that the row would get below.
        self._losses = (bits.costs[:, [label]] - bits.costs)[training.truth, otherwise]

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
