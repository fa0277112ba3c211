"""What a rule answers for the rows that it decides, and what that loses."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rbfmo.arrays import Array

_PRIOR_ROWS = 2.0  # so that no probability is 0 or 1


class Leaf(NamedTuple):
    label: int
    losses: Array  # for a row of each class
    total: float


def smoothed(counts: Array, all_counts: Array) -> Array:
    """The classes' probabilities, on the last axis. A few rows like all of them are added."""
    prior = (all_counts + 0.5) / (all_counts + 0.5).sum()
    return (counts + _PRIOR_ROWS * prior) / (counts.sum(axis=-1, keepdims=True) + _PRIOR_ROWS)


@dataclass(frozen=True, eq=False)
class Leaves:
    """A row loses the cost of its answer, plus `ranking` times its log loss."""

    costs: Array
    ranking: float
    all_counts: Array

    def best(self, counts: Array) -> Leaf:
        probabilities = smoothed(counts, self.all_counts)
        label = int((probabilities @ self.costs).argmin())
        losses = self.losses(label, probabilities)
        return Leaf(label, losses, float(counts @ losses))

    def leaning(self, counts: Array, label: int, odds: float) -> Array:
        """The losses of a new rule, on some of these rows, that multiplies a class's odds."""
        probabilities = smoothed(counts, self.all_counts)
        probabilities[label] *= odds
        probabilities /= probabilities.sum()
        answer = int((probabilities @ self.costs).argmin()) if self.ranking else label
        return self.losses(answer, probabilities)

    def losses(self, label: int, probabilities: Array) -> Array:
        return self.costs[:, label] - self.ranking * np.log(probabilities)
