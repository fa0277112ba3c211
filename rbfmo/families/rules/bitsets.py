"""Training rows as bit sets: Python integers with one bit per row."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from rbfmo.arrays import Array, Mask
from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema
from rbfmo.families.rules.conditions import Condition, Conjunction, RuleList

Key = TypeVar("Key")
Value = TypeVar("Value")

_CACHE_BITS = 4 * 10**8  # 50 MB in each cache


class BitTable:
    def __init__(self, schema: Schema, rows: Rows, costs: Array) -> None:
        self.schema, self.rows, self.costs = schema, rows, costs
        self.everything = (1 << len(rows)) - 1
        self.classes = [as_bits(rows.target == label) for label in range(len(costs))]
        self._cost_of_answer: list[list[float]] = costs.T.tolist()
        self._met: dict[Condition, int] = {}
        self._cheapest: dict[int, tuple[int, float]] = {}
        self.constant = self.cheapest(self.everything)[0]

    def meeting(self, conditions: Conjunction) -> int:
        bits = self.everything
        for condition in conditions:
            if (met := self._met.get(condition)) is None:
                cells = self.rows.inputs[:, condition.column]
                met = self._with_room(self._met)[condition] = as_bits(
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
        if (found := self._cheapest.get(bits)) is None:
            counts = self.counts(bits)
            totals = [sum(map(float.__mul__, costs, counts)) for costs in self._cost_of_answer]
            found = self._with_room(self._cheapest)[bits] = (
                totals.index(least := min(totals)),
                least,
            )
        return found

    def _with_room(self, cache: dict[Key, Value]) -> dict[Key, Value]:
        if len(cache) * max(len(self.rows), 4_000) > _CACHE_BITS:
            cache.clear()
        return cache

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

    def mask(self, bits: int) -> Mask:
        packed = np.frombuffer(bits.to_bytes((len(self.rows) + 7) // 8, "little"), np.uint8)
        return np.unpackbits(packed, count=len(self.rows), bitorder="little").view(bool)


def as_bits(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")
