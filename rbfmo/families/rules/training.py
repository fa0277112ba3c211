"""Rows in the two forms that a search needs: bit sets to score, and histograms to propose."""

from collections.abc import Iterable

import numpy as np

from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema
from rbfmo.families.conditions import Condition
from rbfmo.families.rules.bitsets import BitTable
from rbfmo.families.rules.leaves import Leaves
from rbfmo.families.rules.rule import RuleList
from rbfmo.families.rules.splitter import Splitter
from rbfmo.learning.made_up import Lesson
from rbfmo.learning.tasks import Classes


class Training:
    """A lesson's rows come after the real ones, and count like them."""

    def __init__(
        self, schema: Schema, task: Classes, rows: Rows, ranking: float, lesson: Lesson | None
    ) -> None:
        inputs, truth = rows.inputs, task.answers(rows.target).T * rows.counts
        if lesson:
            inputs = np.vstack([inputs, lesson.inputs])
            truth = np.hstack([truth, lesson.expected.T * lesson.weights])
        leaves = Leaves(task.cost_matrix, ranking, truth.sum(axis=1))
        self.bits = BitTable(schema, np.asfortranarray(inputs), np.ascontiguousarray(truth), leaves)
        self.real = (1 << len(rows)) - 1
        self.splitter = Splitter(schema, rows, inputs, leaves)

    def charges(self, rules: Iterable[Iterable[Condition]]) -> float:
        """Per row."""
        return sum(self.splitter.charge(c) for rule in rules for c in rule) / self.bits.total

    def penalised_cost(self, rules: RuleList) -> float:
        return float(f"{self.bits.cost(rules) + self.charges(rules):.12g}")
