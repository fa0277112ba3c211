"""Made-up rows between the real ones, through which a large model can teach a small one.

The idea is from Bucila and others (2006, "Model compression").
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from rbfmo.arrays import Array
from rbfmo.data.dataset import Rows
from rbfmo.learning.tasks import Task

_SOURCE_ROWS = 2_000
_NEIGHBOURS, _SWAPPED = 15, 0.35  # a row takes this share of its cells from one of its nearest


class Lesson(NamedTuple):
    inputs: Array
    expected: Array  # the teacher's answers, as (rows, 1 or classes): a number, or probabilities
    weights: Array  # beside real rows, whose mean weight is 1

    def after(self, rows: Rows, task: Task) -> "Lesson":
        """The real rows, and then these."""
        real = (rows.inputs, task.answers(rows.target), rows.counts)
        return Lesson(*map(np.concatenate, zip(real, self, strict=True)))


def rows_between(rows: Rows, columns: Sequence[int], count: int, seed: int) -> tuple[Array, Array]:
    """Return new inputs, and weights that add up to as many rows as there are.

    Rows are near if their ranks in `columns` are. Every cell is a real one, so any kind will do.
    """
    some, rng = rows.at_most(_SOURCE_ROWS, seed), np.random.default_rng(seed)
    ranks = np.zeros((len(some), len(columns)))
    for rank, cells in zip(ranks.T, some.inputs[:, columns].T, strict=True):
        _, members, counts = np.unique(cells, return_inverse=True, return_counts=True)
        rank[:] = (counts.cumsum() - counts / 2)[members]
    ranks /= np.maximum(ranks.std(axis=0), 1e-9)
    near = min(_NEIGHBOURS + 1, len(some))  # the nearest is the row itself
    nearest = np.sort(np.argpartition(cdist(ranks, ranks, "sqeuclidean"), near - 1)[:, :near])
    own = np.resize(rng.permutation(len(some)), count)
    other = nearest[own, rng.integers(near, size=count)]
    swapped = rng.random((count, some.inputs.shape[1])) < _SWAPPED
    weights = some.counts[own]
    return np.where(swapped, some.inputs[other], some.inputs[own]), weights * len(
        rows
    ) / weights.sum()
