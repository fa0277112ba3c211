"""How much a function relies on each of its inputs, and on pairs of them.

Both measures change cells of `own` rows into those of `other` rows, which are (rows, inputs).
The function gives (rows, outputs), and the outputs' variances are added up.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from rbfmo.arrays import Array

Function = Callable[[Array], Array]


def total_effects(
    function: Function, own: Array, other: Array, columns: Sequence[int]
) -> dict[int, float]:
    """The deviation of the output that is due to each column, the largest first.

    It is the root of Sobol's total effect, by Jansen's estimator: half the mean squared change.
    """
    plain, *changed = _with_swaps(function, own, other, [(), *((n,) for n in columns)])
    sizes = (float(np.sqrt(np.sum((each - plain) ** 2) / len(own) / 2)) for each in changed)
    return dict(sorted(zip(columns, sizes, strict=True), key=lambda pair: -pair[1]))


def joint_shares(
    function: Function, own: Array, other: Array, columns: Sequence[int]
) -> dict[tuple[int, ...], float]:
    """The share of the output's variance that needs both columns of a pair, the largest first.

    It is the total interaction index, by the estimator of Liu and Owen (2006).
    """
    pairs = list(combinations(columns, 2))
    swaps = [(), *((n,) for n in columns), *pairs]
    at = dict(zip(swaps, _with_swaps(function, own, other, swaps), strict=True))
    variance = at[()].var(axis=0).sum() or 1.0
    squares = (np.sum((at[a, b] - at[a,] - at[b,] + at[()]) ** 2) / len(own) for a, b in pairs)
    shares = (float(square / 4 / variance) for square in squares)
    return dict(sorted(zip(pairs, shares, strict=True), key=lambda pair: -pair[1]))


def _with_swaps(
    function: Function, own: Array, other: Array, swaps: Sequence[tuple[int, ...]]
) -> Array:
    changed = np.tile(own, (len(swaps), 1, 1))
    for rows, columns in zip(changed, swaps, strict=True):
        rows[:, list(columns)] = other[:, list(columns)]
    return function(np.concatenate(changed)).reshape(len(swaps), len(own), -1)
