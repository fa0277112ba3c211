"""Rows in the two forms that a search needs: bit sets to score, and histograms to propose."""

from collections.abc import Iterable

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema
from rbfmo.families.rules.bitsets import BitTable
from rbfmo.families.rules.conditions import Condition, RuleList
from rbfmo.families.rules.splitter import Splitter


class Training:
    def __init__(self, schema: Schema, rows: Rows, costs: Array) -> None:
        self.bits = BitTable(schema, Rows(np.asfortranarray(rows.inputs), rows.target), costs)
        self.truth = rows.target.astype(np.intp)
        self.splitter = Splitter(schema, rows, costs)

    def charges(self, rules: Iterable[Iterable[Condition]]) -> float:
        """Per row."""
        return sum(self.splitter.charge(c) for rule in rules for c in rule) / len(self.bits.rows)

    def penalised_cost(self, rules: RuleList) -> float:
        return float(f"{self.bits.cost(rules) + self.charges(rules):.12g}")
