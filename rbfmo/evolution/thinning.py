"""Choosing among points of which none dominates another. Each returns positions, best first."""

import heapq
import math
from collections.abc import Callable

import moocore
import numpy as np
from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance
from scipy.spatial.distance import cdist

from rbfmo.arrays import Array, Indices
from rbfmo.evolution.indicators import scaled

Thinning = Callable[[Array, int], Indices]

MOST_PAIRED = 3_000  # the distances of more points would not fit the memory or the time
_EXCESS_SHARE = 0.6  # dropped at a time, since a point that goes makes its neighbours count more


def by_hypervolume(points: Array, count: int) -> Indices:
    """Drop the points that add least volume. Past three objectives that is too slow."""
    if points.shape[1] > 3:
        return by_distance(points, count)
    beyond = np.full(points.shape[1], 2.0)
    return _by_worth(scaled(points), count, lambda left: moocore.hv_contributions(left, ref=beyond))


def by_distance(points: Array, count: int) -> Indices:
    """Drop, one at a time, the point that another comes nearest to dominating."""
    if len(points) > MOST_PAIRED:
        return _by_worth(scaled(points), count, calc_crowding_distance)
    gaps = shortfalls(scaled(points))
    np.fill_diagonal(gaps, np.inf)
    if points.shape[1] == 2:
        gaps[points.argmin(axis=0)] = np.inf  # the ends stay
    queue = list(zip(gaps.min(1).tolist(), range(len(gaps)), gaps.argmin(1).tolist(), strict=True))
    heapq.heapify(queue)
    gone = np.zeros(len(points), gaps.dtype)
    while len(queue) > count:
        gap, point, nearest = heapq.heappop(queue)
        if gone[nearest] and gap < math.inf:  # a gap only grows, so it is renewed when it is due
            row = gaps[point] + gone
            nearest = int(row.argmin())
            heapq.heappush(queue, (float(row[nearest]), point, nearest))
        else:
            gone[point] = np.inf
    kept = np.flatnonzero(gone == 0)
    return kept[np.argsort(-(gaps[kept] + gone).min(axis=1), kind="stable")]


def shortfalls(points: Array) -> Array:
    """At [i, j], the squared distance by which j fails to dominate i: |max(j - i, 0)|².

    It is the shifted distance of Li, Yang and Liu (2014), and the distance of IGD+.
    """
    total: Array = np.zeros((len(points), len(points)), np.float32)
    for values in np.ascontiguousarray(points.T, np.float32):
        behind = np.maximum(values - values[:, None], 0)
        total += np.square(behind, out=behind)
    return total


def _by_worth(points: Array, count: int, worth: Callable[[Array], Array]) -> Indices:
    kept = np.arange(len(points))
    while True:
        kept = kept[np.argsort(-worth(points[kept]), kind="stable")]
        if len(kept) <= count:
            return kept
        going = np.arange(len(kept) - math.ceil(_EXCESS_SHARE * (len(kept) - count)), len(kept))
        if len(kept) <= MOST_PAIRED:
            # Twins are each worth little only because of the other, so the better one waits.
            apart = cdist(points[kept[going]], points[kept], "sqeuclidean")
            apart[np.arange(len(going)), going] = np.inf
            going = going[apart.argmin(axis=1) <= going]
        kept = np.delete(kept, going)
