"""Rules, and lists of them."""

from collections.abc import Iterable
from typing import NamedTuple

from pydantic import NonNegativeInt

from rbfmo.families.conditions import Condition

Conjunction = tuple[Condition, ...]
# The default search's genome. The first rule that a row meets decides it, and each rule predicts
# the class that is cheapest on its training rows.
RuleList = tuple[Conjunction, ...]


class Rule(NamedTuple):
    conditions: Conjunction
    label: NonNegativeInt


def conjunction(conditions: Iterable[Condition]) -> Conjunction:
    """Sort the conditions, and merge those that test one column in the same way."""
    merged: dict[tuple[int, str], Condition] = {}
    for condition in conditions:
        other = merged.get(condition[:2], condition).value
        if condition.test == "in":
            value = tuple(code for code in condition.value if code in other)
        else:
            value = (min if condition.test == "<=" else max)(condition.value, other)
        merged[condition[:2]] = Condition(*condition[:2], value)
    return tuple(merged[key] for key in sorted(merged))
