"""The operators on scorecards. An item is one condition of a card."""

from collections.abc import Sequence

import numpy as np

from rbfmo.families.conditions import Condition
from rbfmo.families.scorecard.family import Scorecards
from rbfmo.families.scorecard.fitting import Card

Rng = np.random.Generator

_COLUMNS_TRIED = 6
_GREEDY_COLUMNS = 40


def grown_cards(problem: Scorecards, rng: Rng) -> list[Card]:
    """Start from no condition, add the best one at a time, and return the card at every size."""
    cards: list[Card] = [()]
    for _ in range(problem.max_conditions):
        cards.append(_with_best_on(cards[-1], _GREEDY_COLUMNS, problem, rng))
    return cards


def add_item(card: Card, problem: Scorecards, rng: Rng) -> Card:
    """Add the best condition on a few random columns."""
    return _with_best_on(card, _COLUMNS_TRIED, problem, rng)


def drop_item(card: Card, problem: Scorecards, rng: Rng) -> Card:
    """Drop a condition, most likely one that does little."""
    if not card:
        return card
    place = int(np.argmin(problem.fitter.savings(card) * rng.lognormal(0, 1, len(card))))
    return card[:place] + card[place + 1 :]


def replace_item(card: Card, problem: Scorecards, rng: Rng) -> Card:
    return add_item(drop_item(card, problem, rng), problem, rng)


def tune_item(card: Card, problem: Scorecards, rng: Rng) -> Card:
    """Give one condition the best threshold, or set of categories, on its own column."""
    if not card:
        return card
    place = int(rng.integers(len(card)))
    rest = card[:place] + card[place + 1 :]
    return _with_best(rest, problem.options(rest, [card[place].column]), problem)


def borrow_item(first: Card, second: Card, problem: Scorecards, rng: Rng) -> list[Card]:
    """Each parent gains the other's condition that helps it most."""
    return [
        _with_best(own, [condition for condition in other if condition not in own], problem)
        for own, other in ((first, second), (second, first))
    ]


def _with_best_on(card: Card, count: int, problem: Scorecards, rng: Rng) -> Card:
    columns = rng.permutation(len(problem.schema.inputs))[:count].tolist()
    return _with_best(card, problem.options(card, columns), problem)


def _with_best(card: Card, options: Sequence[Condition], problem: Scorecards) -> Card:
    if not options:
        return card
    return tuple(sorted((*card, options[int(np.argmax(problem.fitter.gains(card, options)))])))
