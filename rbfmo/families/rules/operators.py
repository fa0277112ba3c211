"""The default search's operators on rule lists."""

import numpy as np

from rbfmo.families.conditions import Condition
from rbfmo.families.rules.family import RuleLists
from rbfmo.families.rules.rule import Conjunction, RuleList
from rbfmo.families.rules.slot import Slot

Rng = np.random.Generator

_COLUMNS_TRIED = 5
_MAX_NEW_CONDITIONS = 5
_MOST_ODDS = 100.0  # the factor by which a new rule may hope to raise its class's odds
_HISTOGRAM_ROWS = 20_000  # a proposal may rest on a sample: survival judges it on all rows


def tidy(rules: RuleList, problem: RuleLists, rng: Rng) -> RuleList:
    """Drop the rules that decide no row, and those at the end that the default does as well."""
    bits = problem.training.bits
    rules = tuple(rule for rule in rules if rule)
    rules = tuple(rule for rule, rows in zip(rules, bits.decided(rules), strict=False) if rows)
    while rules and bits.cost(rules[:-1]) <= bits.cost(rules):
        rules = rules[:-1]
    return rules


def _narrowed(
    slot: Slot, conditions: Conjunction, problem: RuleLists, rng: Rng, optimism: float = 0.0
) -> Conjunction:
    count = len(problem.schema.inputs)
    columns = rng.permutation(count)[: max(_COLUMNS_TRIED, count // 4)]
    return slot.narrowed(conditions, columns, optimism, _HISTOGRAM_ROWS)


def add_rule(rules: RuleList, problem: RuleLists, rng: Rng) -> RuleList:
    """Take a rule and a class that it gets wrong, and grow a rule for that class above it."""
    bits = problem.training.bits
    decided, leaves = bits.decided(rules), bits.leaves
    counts = np.array([bits.counts(rows) for rows in decided])
    losses = np.array([bits.leaf(rows).losses for rows in decided])
    regrets = np.cumsum(counts * (losses - leaves.costs.min(axis=1)))
    place, label = divmod(
        int(np.searchsorted(regrets, rng.random() * regrets[-1])), len(leaves.costs)
    )
    # An exception starts from the rule's own conditions.
    start = tuple(c for c in (*rules, ())[place] if rng.random() < 0.5)
    slot = Slot(
        problem.training,
        rules,
        place if rng.random() < 0.5 else int(rng.integers(place + 1)),
        leaves.leaning(counts[place], label, _MOST_ODDS ** rng.uniform(0.2, 1)),
    )
    stages, optimism = [start], rng.random() ** 0.25
    for _ in range(rng.integers(1, _MAX_NEW_CONDITIONS + 1)):
        stages.append(_narrowed(slot, stages[-1], problem, rng, optimism))
    return slot.filled(min(stages[1:], key=slot.loss))


def hoist_condition(rules: RuleList, problem: RuleLists, rng: Rng) -> RuleList:
    """Send the rows that fail a condition to a rule of their own, so no later rule need test it."""
    if not rules:
        return rules
    place, _, hoisted = _take_condition(rules, rng)
    place = int(rng.integers(place + 1))
    opposite = hoisted.opposite(problem.schema.inputs[hoisted.column])
    later = (tuple(c for c in rule if c != hoisted) for rule in rules[place:])
    return (*rules[:place], (opposite,), *later)


def drop_rule(rules: RuleList, problem: RuleLists, rng: Rng) -> RuleList:
    place = rng.integers(len(rules) or 1)
    return rules[:place] + rules[place + 1 :]


def move_rule(rules: RuleList, problem: RuleLists, rng: Rng) -> RuleList:
    if len(rules) < 2:
        return rules
    moved = list(rules)
    moved.insert(rng.integers(len(rules)), moved.pop(rng.integers(len(rules))))
    return tuple(moved)


def borrow_rule(first: RuleList, second: RuleList, problem: RuleLists, rng: Rng) -> list[RuleList]:
    def child(own: RuleList, other: RuleList) -> RuleList:
        place, taken = rng.integers(len(own) + 1), rng.integers(len(other) or 1)
        return own[:place] + other[taken : taken + 1] + own[place:]

    return [child(first, second), child(second, first)]


def add_condition(rules: RuleList, problem: RuleLists, rng: Rng) -> RuleList:
    if not rules:
        return rules
    place = int(rng.integers(len(rules)))
    slot = Slot(problem.training, rules, place)
    return slot.filled(_narrowed(slot, rules[place], problem, rng))


def _take_condition(rules: RuleList, rng: Rng) -> tuple[int, Conjunction, Condition]:
    """Return a random rule's place, its other conditions, and one of them."""
    place = int(rng.integers(len(rules)))
    conditions = list(rules[place])
    taken = conditions.pop(rng.integers(len(conditions)))
    return place, tuple(conditions), taken


def drop_condition(rules: RuleList, problem: RuleLists, rng: Rng) -> RuleList:
    if not rules:
        return rules
    place, rest, _ = _take_condition(rules, rng)
    return (*rules[:place], *([rest] if rest else []), *rules[place + 1 :])


def replace_condition(rules: RuleList, problem: RuleLists, rng: Rng) -> RuleList:
    """Put the best condition on a few random columns in the place of a random one."""
    if not rules:
        return rules
    place, rest, _ = _take_condition(rules, rng)
    slot = Slot(problem.training, rules, place)
    return slot.filled(_narrowed(slot, rest, problem, rng))


def tune_threshold(rules: RuleList, problem: RuleLists, rng: Rng) -> RuleList:
    """Give one condition the best threshold, or set of categories, on its own column."""
    if not rules:
        return rules
    place, rest, taken = _take_condition(rules, rng)
    slot = Slot(problem.training, rules, place)
    return slot.filled(slot.narrowed(rest, np.array([taken.column])))


def grown_lists(problem: RuleLists, rng: Rng) -> list[RuleList]:
    """Start from no rule, and return the list after each of a few additions."""
    lists: list[RuleList] = [()]
    for _ in range(3):
        lists.append(tidy(add_rule(lists[-1], problem, rng), problem, rng))
    return lists
