"""A fitted rule list, with all that it needs to decide a user's rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from rbfmo.data.columns import Array
from rbfmo.data.schema import Schema
from rbfmo.rules.conditions import Condition, Rule, read_conditions
from rbfmo.rules.export import to_python, to_sql
from rbfmo.tabular.model import TableModel, require


@dataclass(frozen=True, eq=False)
class RuleModel(TableModel):
    kind: ClassVar[str] = "rules"

    rules: tuple[Rule, ...]  # the first that a row meets decides it; the last has no conditions
    counts: NDArray[np.int64]  # (rules, classes): the training rows that each rule decides
    classes: tuple[str | int | float | bool, ...]

    @property
    def conditions(self) -> int:
        return sum(len(rule.conditions) for rule in self.rules)

    @property
    def used_inputs(self) -> set[int]:
        return {condition.column for rule in self.rules for condition in rule.conditions}

    def deciding_rule(self, values: Array) -> NDArray[np.intp]:
        deciding = np.zeros(len(values), np.intp)
        for place, rule in reversed(list(enumerate(self.rules))):
            met = np.ones(len(values), bool)
            for condition in rule.conditions:
                met &= condition.holds(
                    values[:, condition.column], self.schema.inputs[condition.column]
                )
            deciding[met] = place
        return deciding

    def labels(self, values: Array) -> NDArray[np.intp]:
        return np.array([rule.label for rule in self.rules])[self.deciding_rule(values)]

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
            f"{n}. {'if ' if rule.conditions else ''}{premise}: {self.classes[rule.label]}"
            for n, (premise, rule) in enumerate(lines, start=1)
        )

    def answer(self, values: Array) -> dict[str, Any]:
        deciding = self.deciding_rule(values)
        return {
            "prediction": np.array([self.classes[rule.label] for rule in self.rules])[deciding],
            "rule": deciding + 1,
            "reason": np.array(self.premises(), object)[deciding],
        }

    def exports(self) -> dict[str, Any]:
        return {"python": to_python, "sql": to_sql}

    def body(self) -> dict[str, Any]:
        rules = [
            {"if": [list(c) for c in rule.conditions], "then": rule.label, "counts": counts}
            for rule, counts in zip(self.rules, self.counts.tolist(), strict=True)
        ]
        return {"classes": list(self.classes), "rules": rules}

    @classmethod
    def from_body(cls, schema: Schema, body: dict[str, Any]) -> Self:
        classes = tuple(body["classes"])
        rules = tuple(
            Rule(read_conditions(rule["if"]), int(rule["then"])) for rule in body["rules"]
        )
        counts = np.array([rule["counts"] for rule in body["rules"]], np.int64)
        require(
            all(isinstance(label, str | int | float) for label in classes), "a class is no label"
        )
        require(counts.shape == (len(rules), len(classes)), "the counts do not match the rules")
        require(
            [not rule.conditions for rule in rules] == [False] * (len(rules) - 1) + [True],
            "the last rule alone must have no conditions",
        )
        for rule in rules:
            require(0 <= rule.label < len(classes), "a rule names no class")
            require(
                all(_fits(condition, schema) for condition in rule.conditions),
                "a condition does not fit its column",
            )
        model = cls(schema, rules, counts, classes)
        model.premises()  # fails on a date that cannot be written
        return model


def _fits(condition: Condition, schema: Schema) -> bool:
    if not 0 <= condition.column < len(schema.inputs):
        return False
    if condition.test == "in":
        return all(
            0 <= code < len(schema.inputs[condition.column].categories) for code in condition.value
        )
    return condition.test in ("<=", ">") and bool(np.isfinite(condition.value))
