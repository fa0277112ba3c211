"""The mean prediction over what a blank cell could have been.

A blank category has no average: halfway between "yes" and "no" is a point that training never had.
The exported Python and C repeat this method.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rbfmo.arrays import Array

StandIns = Mapping[int, Sequence[tuple[float, float]]]  # column: each value, and its share

# Past this many combinations, as many points of Korobov's lattice take their place. It is a prime,
# so every column keeps its shares, and the multiplier keeps neighbouring columns unrelated.
MAX_COMBINATIONS, MULTIPLIER = 127, 57
_CHUNK = 8192  # rows at a time, to bound memory


def combinations(blanks: Sequence[Sequence[tuple[float, float]]]) -> tuple[Array, Array]:
    """Return values for the blank columns, as (combinations, columns), and each one's weight."""
    if math.prod(map(len, blanks)) <= MAX_COMBINATIONS:
        options = list(product(*blanks))
        pairs = np.array(options).reshape(len(options), len(blanks), 2)
        return pairs[..., 0], pairs[..., 1].prod(axis=1)
    columns, steps = [], np.arange(MAX_COMBINATIONS)
    for values, shares in (np.array(blank).T for blank in blanks):
        columns.append(values[np.searchsorted(shares.cumsum()[:-1], (steps + 0.5) / len(steps))])
        steps = steps * MULTIPLIER % MAX_COMBINATIONS
    return np.column_stack(columns), np.full(MAX_COMBINATIONS, 1 / MAX_COMBINATIONS)


def averaged(function: Callable[[Array], Array], values: Array, stand_ins: StandIns) -> Array:
    """Apply `function` to (rows, inputs), and average it over each row's blanks."""
    columns = np.array(sorted(stand_ins), int)
    results = np.concatenate([function(part) for part in _chunks(values, _CHUNK)])
    blank = np.isnan(values[:, columns])
    affected = np.flatnonzero(blank.any(axis=1))
    patterns, members = np.unique(blank[affected], axis=0, return_inverse=True)
    order = np.split(affected[np.argsort(members, kind="stable")], np.bincount(members).cumsum())
    for pattern, alike in zip(patterns, order, strict=False):
        fillings, weights = combinations([stand_ins[column] for column in columns[pattern]])
        for rows in _chunks(alike, _CHUNK // len(weights)):
            filled = np.repeat(values[rows], len(weights), axis=0)
            filled[:, columns[pattern]] = np.tile(fillings, (len(rows), 1))
            outputs = function(filled).reshape(len(rows), len(weights), *results.shape[1:])
            results[rows] = np.einsum("rc...,c->r...", outputs, weights)
    return results


def _chunks(array: NDArray[Any], size: int) -> list[NDArray[Any]]:
    return [array[first : first + size] for first in range(0, max(len(array), 1), size)]
