"""Training rows as bit sets: Python integers with one bit per row."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rbfmo.data.columns import Array
from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema
from rbfmo.rules.conditions import Condition, Conjunction, RuleList

_CACHE_BITS = 8 * 10**8  # 100 MB of conditions


class BitTable:
    def __init__(self, schema: Schema, rows: Rows, costs: Array) -> None:
        self.schema, self.rows, self.costs = schema, rows, costs
        self.everything = (1 << len(rows)) - 1
        self.classes = [as_bits(rows.target == label) for label in range(len(costs))]
        self._cost_of_answer: list[list[float]] = costs.T.tolist()
        self._met: dict[Condition, int] = {}
        self.constant = self.cheapest(self.everything)[0]

    def meeting(self, conditions: Conjunction) -> int:
        bits = self.everything
        for condition in conditions:
            if (met := self._met.get(condition)) is None:
                if len(self._met) * max(len(self.rows), 4_000) > _CACHE_BITS:
                    self._met.clear()
                cells = self.rows.inputs[:, condition.column]
                met = self._met[condition] = as_bits(
                    condition.holds(cells, self.schema.inputs[condition.column])
                )
            bits &= met
        return bits

    def decided(self, rules: RuleList) -> list[int]:
        """The rows that each rule decides, and last those that no rule does."""
        left, parts = self.everything, []
        for conditions in rules:
            parts.append(self.meeting(conditions) & left)
            left ^= parts[-1]
        return [*parts, left]

    def counts(self, bits: int) -> list[int]:
        return [(bits & members).bit_count() for members in self.classes]

    def cheapest(self, bits: int) -> tuple[int, float]:
        """The best answer for these rows, and its total cost."""
        if not bits:
            return self.constant, 0.0
        counts = self.counts(bits)
        totals = [sum(map(float.__mul__, costs, counts)) for costs in self._cost_of_answer]
        return totals.index(least := min(totals)), least

    def labels(self, rules: RuleList) -> list[int]:
        return [self.cheapest(bits)[0] for bits in self.decided(rules)]

    def cost(self, rules: RuleList) -> float:
        """Per row, rounded so that the order of the sum cannot make two equal costs differ."""
        return float(
            f"{sum(self.cheapest(bits)[1] for bits in self.decided(rules)) / len(self.rows):.12g}"
        )

    def answers(self, rules: RuleList, labels: Sequence[int]) -> list[int]:
        """For each class, the rows that get it as their answer."""
        answered = [0] * len(self.classes)
        for bits, label in zip(self.decided(rules), labels, strict=True):
            answered[label] |= bits
        return answered

    def mask(self, bits: int) -> NDArray[np.bool_]:
        packed = np.frombuffer(bits.to_bytes((len(self.rows) + 7) // 8, "little"), np.uint8)
        return np.unpackbits(packed, count=len(self.rows), bitorder="little").view(bool)


def as_bits(mask: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")
