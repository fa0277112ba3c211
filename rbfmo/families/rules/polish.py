"""The last steps for a rule list: tuning each condition, and taking out what does nothing."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from rbfmo.families.rules.rule import Rule, RuleList
from rbfmo.families.rules.slot import Slot
from rbfmo.families.rules.training import Training

_SHORT_LIST = 8  # conditions; in a longer list each keeps its column, to save time


def retuned(rules: RuleList, training: Training) -> RuleList:
    """Put the best condition in the place of each in turn, where that lowers the cost."""
    cost, short = training.penalised_cost(rules), sum(map(len, rules)) <= _SHORT_LIST
    for place in [*range(len(rules))] * (2 if short else 1):
        for old in rules[place]:
            columns = np.arange(len(training.splitter.cuts)) if short else np.array([old.column])
            slot = Slot(training, rules, place)
            tuned = slot.narrowed(tuple(c for c in rules[place] if c != old), columns)
            if tuned and (trial := training.penalised_cost(slot.filled(tuned))) < cost:
                rules, cost = slot.filled(tuned), trial
    return rules


def simplified(rules: Sequence[Rule], as_good: Callable[[list[Rule]], bool]) -> list[Rule]:
    """Remove rules and conditions one at a time, for as long as the list stays as good."""
    kept = list(rules)
    while (shorter := next(filter(as_good, _one_less(kept)), None)) is not None:
        kept = shorter
    return kept


def _one_less(rules: list[Rule]) -> Iterator[list[Rule]]:
    for place in reversed(range(len(rules))):
        yield rules[:place] + rules[place + 1 :]
    for place, rule in enumerate(rules):
        for dropped in rule.conditions if len(rule.conditions) > 1 else ():
            rest = tuple(condition for condition in rule.conditions if condition != dropped)
            yield [*rules[:place], Rule(rest, rule.label), *rules[place + 1 :]]
