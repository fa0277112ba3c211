"""Rows in the two forms that a search needs: bit sets to score, and histograms to propose."""

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema
from rbfmo.families.rules.bitsets import BitTable
from rbfmo.families.rules.conditions import RuleList
from rbfmo.families.rules.splitter import Splitter


class Training:
    def __init__(self, schema: Schema, rows: Rows, costs: Array) -> None:
        self.bits = BitTable(schema, Rows(np.asfortranarray(rows.inputs), rows.target), costs)
        self.truth = rows.target.astype(np.intp)
        self.splitter = Splitter(schema, rows, costs)

    def penalised_cost(self, rules: RuleList) -> float:
        charges = sum(self.splitter.charge(condition) for rule in rules for condition in rule)
        return float(f"{self.bits.cost(rules) + charges / len(self.bits.rows):.12g}")
