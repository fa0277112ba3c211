"""Training rows as bit sets: Python integers with one bit per row."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from rbfmo.arrays import Array, Mask
from rbfmo.data.schema import Schema
from rbfmo.families.conditions import Condition
from rbfmo.families.rules.leaves import Leaf, Leaves
from rbfmo.families.rules.rule import Conjunction, RuleList

Key = TypeVar("Key")
Value = TypeVar("Value")

_CACHE_BITS = 4 * 10**8  # 50 MB in each cache


class BitTable:
    def __init__(self, schema: Schema, inputs: Array, truth: Array, leaves: Leaves) -> None:
        """`truth` is (classes, rows): how much of each class a row stands for."""
        self.schema, self.inputs, self.truth, self.leaves = schema, inputs, truth, leaves
        self.everything = (1 << len(inputs)) - 1
        self.classes = [as_bits(row > 0) for row in truth]
        self._countable = bool(np.isin(truth, (0, 1)).all())
        self.total = float(truth.sum())
        self._met: dict[Condition, int] = {}
        self._leaves: dict[int, Leaf] = {}
        self.constant = self.leaf(self.everything).label

    def meeting(self, conditions: Conjunction) -> int:
        bits = self.everything
        for condition in conditions:
            if (met := self._met.get(condition)) is None:
                cells = self.inputs[:, condition.column]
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

    def counts(self, bits: int) -> Array:
        """The weight of each class among these rows."""
        if self._countable:
            return np.array([(bits & members).bit_count() for members in self.classes], float)
        return self.truth @ self.mask(bits)

    def weight(self, bits: int) -> float:
        return bits.bit_count() if self._countable else float(self.counts(bits).sum())

    def leaf(self, bits: int) -> Leaf:
        if (found := self._leaves.get(bits)) is None:
            found = self._with_room(self._leaves)[bits] = self.leaves.best(self.counts(bits))
        return found

    def _with_room(self, cache: dict[Key, Value]) -> dict[Key, Value]:
        if len(cache) * max(len(self.inputs), 4_000) > _CACHE_BITS:
            cache.clear()
        return cache

    def labels(self, rules: RuleList) -> list[int]:
        return [self.leaf(bits).label for bits in self.decided(rules)]

    def cost(self, rules: RuleList) -> float:
        """The loss per row, rounded so that the order of the sum cannot make equal ones differ."""
        return float(
            f"{sum(self.leaf(bits).total for bits in self.decided(rules)) / self.total:.12g}"
        )

    def answers(self, rules: RuleList, labels: Sequence[int]) -> list[int]:
        """For each class, the rows that get it as their answer."""
        answered = [0] * len(self.classes)
        for bits, label in zip(self.decided(rules), labels, strict=True):
            answered[label] |= bits
        return answered

    def mask(self, bits: int) -> Mask:
        packed = np.frombuffer(bits.to_bytes((len(self.inputs) + 7) // 8, "little"), np.uint8)
        return np.unpackbits(packed, count=len(self.inputs), bitorder="little").view(bool)


def as_bits(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")
