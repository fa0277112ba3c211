"""A fitted rule list, with all that it needs to decide a user's rows."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeInt

from rbfmo.arrays import Array, Indices
from rbfmo.exports.expression import Term, apply, case, evaluate
from rbfmo.families.rules.conditions import Rule
from rbfmo.learning.model import Model
from rbfmo.learning.tasks import Classes


@dataclass(frozen=True, eq=False, kw_only=True)
class RuleModel(Model):
    kind: ClassVar[str] = "rules"

    task: Classes
    rules: tuple[Rule, ...]  # the first that a row meets decides it; the last has no conditions
    counts: tuple[tuple[NonNegativeInt, ...], ...]  # per rule and class: training rows decided

    def __post_init__(self) -> None:
        if [not rule.conditions for rule in self.rules] != [False] * (len(self.rules) - 1) + [True]:
            raise ValueError("the last rule, and no other, must have no conditions")
        if np.shape(self.counts) != (len(self.rules), len(self.task.labels)):
            raise ValueError("the counts do not match the rules")
        str(self)  # fails on a column, a category, a date or a class that does not exist

    @property
    def conditions(self) -> int:
        return sum(len(rule.conditions) for rule in self.rules)

    @property
    def sizes(self) -> dict[str, int]:
        return {"rules": len(self.rules) - 1, "conditions": self.conditions}

    def expression(self) -> Term:
        return self._by_rule([rule.label for rule in self.rules])

    def reason_formulas(self) -> dict[str, Term]:
        return {"rule": self._by_rule(list(range(1, len(self.rules) + 1)))}

    def reasons(self, values: Array) -> dict[str, NDArray[Any]]:
        deciding = self.deciding_rule(values)
        return {"rule": deciding + 1, "reason": np.array(self.premises(), object)[deciding]}

    def deciding_rule(self, values: Array) -> Indices:
        numbers = evaluate(self.reason_formulas()["rule"], self.schema.unseen_as_missing(values))
        return numbers.astype(np.intp) - 1

    def probabilities(self, values: Array) -> Array:
        """The classes' shares among the training rows of the rule that decides each row."""
        counts = np.array(self.counts)
        counts = np.where(counts.any(axis=1, keepdims=True), counts, counts.sum(axis=0))
        return (counts / counts.sum(axis=1, keepdims=True))[self.deciding_rule(values)]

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

    def _by_rule(self, results: list[int]) -> Term:
        tests = (
            apply("and", *(c.expression(self.schema.inputs[c.column]) for c in rule.conditions))
            for rule in self.rules[:-1]
        )
        return case(zip(tests, results, strict=False), results[-1])
