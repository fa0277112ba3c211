"""A fitted rule list, with all that it needs to decide a user's rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import NonNegativeFloat

from rbfmo.arrays import Array, Indices
from rbfmo.config.parts import Probability
from rbfmo.data.dataset import Rows
from rbfmo.data.stand_ins import StandIns
from rbfmo.exports.expression import Term, apply, case, evaluate
from rbfmo.families.rules.leaves import smoothed
from rbfmo.families.rules.rule import Rule
from rbfmo.learning.model import Model
from rbfmo.learning.tasks import Classes, Forecast


@dataclass(frozen=True, eq=False, kw_only=True)
class RuleModel(Model):
    kind: ClassVar[str] = "rules"

    task: Classes
    rules: tuple[Rule, ...]  # the first that a row meets decides it; the last has no conditions
    counts: tuple[tuple[NonNegativeFloat, ...], ...]  # per rule and class: training rows decided
    probabilities: tuple[tuple[Probability, ...], ...] = ()  # the same; by default, from the counts

    def __post_init__(self) -> None:
        if [not rule.conditions for rule in self.rules] != [False] * (len(self.rules) - 1) + [True]:
            raise ValueError("the last rule, and no other, must have no conditions")
        if {np.shape(self.counts), self.chances.shape} != {
            (len(self.rules), len(self.task.labels))
        }:
            raise ValueError("the counts do not match the rules")
        str(self)  # fails on a column, a category, a date or a class that does not exist

    @property
    def conditions(self) -> int:
        return sum(len(rule.conditions) for rule in self.rules)

    @property
    def sizes(self) -> dict[str, int]:
        return {"rules": len(self.rules) - 1, "conditions": self.conditions}

    @cached_property
    def chances(self) -> Array:
        """Each rule's probabilities, as (rules, classes)."""
        if self.probabilities:
            return np.array(self.probabilities)
        counts = np.array(self.counts)
        return smoothed(counts, counts.sum(axis=0))

    @cached_property
    def stand_ins(self) -> StandIns:
        return {}  # a blank cell just meets no condition

    def expressions(self) -> Sequence[Term]:
        return [self._by_rule(chances) for chances in self.chances.T.tolist()]

    def outputs(self, values: Array) -> Array:
        return self.chances[self.deciding_rule(values)]

    def decision(self) -> Term:
        return self._by_rule([rule.label for rule in self.rules])

    def forecast(self, values: Array) -> Forecast:
        """A rule keeps its own class, which in the tuning paper's systems may not be cheapest."""
        deciding = self.deciding_rule(values)
        labels = np.array([rule.label for rule in self.rules], float)
        return Forecast(labels[deciding], self.task.expected(self.chances)[deciding])

    def reason_formulas(self) -> dict[str, Term]:
        return {"rule": self._by_rule(list(range(1, len(self.rules) + 1)))}

    def reasons(self, values: Array) -> dict[str, NDArray[Any]]:
        deciding = self.deciding_rule(values)
        return {"rule": deciding + 1, "reason": np.array(self.premises(), object)[deciding]}

    def tally(self, rows: Rows) -> pd.DataFrame:
        deciding, count = self.deciding_rule(rows.inputs), len(self.rules)
        labels = np.array([rule.label for rule in self.rules])
        taken = pd.Series(np.bincount(deciding, rows.counts, count))
        right = np.bincount(deciding, rows.counts * (labels[deciding] == rows.target), count)
        return pd.DataFrame({
            "rule": np.arange(count) + 1,
            "if": self.premises(),
            "then": [str(self.task.labels[label]) for label in labels],
            "rows": np.bincount(deciding, minlength=count),
            "share_right": right / taken,
            "expected_right": self.chances[np.arange(count), labels],
        })  # fmt: skip

    def deciding_rule(self, values: Array) -> Indices:
        numbers = evaluate(self.reason_formulas()["rule"], self.schema.unseen_as_missing(values))
        return numbers.astype(np.intp) - 1

    def premises(self) -> list[str]:
        """Each rule's conditions in the table's own words."""
        return [
            " and ".join(c.describe(self.schema.inputs[c.column]) for c in rule.conditions)
            or "otherwise"
            for rule in self.rules
        ]

    def __str__(self) -> str:
        lines = zip(self.premises(), self.rules, strict=True)
        return "\n".join(
            f"{n}. {'if ' if rule.conditions else ''}{premise}: {self.task.labels[rule.label]}"
            for n, (premise, rule) in enumerate(lines, start=1)
        )

    def _by_rule(self, results: Sequence[float]) -> Term:
        tests = (
            apply("and", *(c.expression(self.schema.inputs[c.column]) for c in rule.conditions))
            for rule in self.rules[:-1]
        )
        return case(zip(tests, results, strict=False), results[-1])
