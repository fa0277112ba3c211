"""Conditions and rules. A missing cell or an unseen category meets no condition."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rbfmo.data.columns import Array, Column


class Condition(NamedTuple):
    column: int
    test: Literal["<=", ">", "in"]
    value: Any  # a threshold (for ordered categories, a code), or a sorted tuple of codes

    def holds(self, cells: Array, column: Column) -> NDArray[np.bool_]:
        if column.kind == "text":
            return np.isin(cells, self.codes(column))
        return cells <= self.value if self.test == "<=" else cells > self.value

    def codes(self, column: Column) -> list[int]:
        """The categories that meet the condition."""
        if self.test == "in":
            return list(self.value)
        return [
            n for n in range(len(column.categories)) if (n <= self.value) == (self.test == "<=")
        ]

    def opposite(self, column: Column) -> "Condition":
        if self.test == "in":
            return self._replace(
                value=tuple(n for n in range(len(column.categories)) if n not in self.value)
            )
        return self._replace(test=">" if self.test == "<=" else "<=")

    def describe(self, column: Column) -> str:
        if column.kind == "number":
            return f"{column.name} {self.test} {repr(self.value).removesuffix('.0')}"
        if column.kind == "date":
            return f"{column.name} {self.test} {moment(self.value).removesuffix(' 00:00:00')}"
        labels = [_label(column.categories[code]) for code in self.codes(column)]
        if len(labels) == 1:
            return f"{column.name} = {labels[0]}"
        if self.test == "in":
            return f"{column.name} in {{{', '.join(labels)}}}"
        return (
            f"{column.name} <= {labels[-1]}"
            if self.test == "<="
            else f"{column.name} >= {labels[0]}"
        )


Conjunction = tuple[Condition, ...]
# The default search's genome. The first rule that a row meets decides it, and each rule predicts
# the class that is cheapest on its training rows.
RuleList = tuple[Conjunction, ...]


class Rule(NamedTuple):
    conditions: Conjunction
    label: int


def conjunction(conditions: Iterable[Condition]) -> Conjunction:
    """Sort the conditions, and merge those that test one column in the same way."""
    merged: dict[tuple[int, str], Condition] = {}
    for condition in conditions:
        other = merged.get(condition[:2], condition).value
        if condition.test == "in":
            value = tuple(code for code in condition.value if code in other)
        else:
            value = (min if condition.test == "<=" else max)(condition.value, other)
        merged[condition[:2]] = condition._replace(value=value)
    return tuple(merged[key] for key in sorted(merged))


def read_conditions(data: Iterable[Iterable[Any]]) -> Conjunction:
    return tuple(
        Condition(int(c), t, tuple(map(int, v)) if t == "in" else float(v)) for c, t, v in data
    )


def moment(days: float) -> str:
    return (datetime(1970, 1, 1) + timedelta(seconds=round(days * 86_400))).isoformat(" ")


def _label(text: str) -> str:
    """Quoted where it could be mistaken for part of the rule."""
    return repr(text) if any(part in text for part in (",", "{", "}", " and ")) else text
