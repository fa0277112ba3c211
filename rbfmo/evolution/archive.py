"""The best points that a search has met, and the front that is picked from them."""

import moocore
import numpy as np
from scipy.spatial.distance import cdist

from rbfmo.arrays import Array, Indices
from rbfmo.evolution.indicators import scaled
from rbfmo.evolution.problem import Solutions, points_of
from rbfmo.evolution.thinning import MOST_PAIRED, by_hypervolume, shortfalls

_NEIGHBOURS, _SWEEPS, _PAIR_SAY = 10, 2, 0.1
_BULGE = 0.9  # a knee's scaled objectives sum to less than this share of those of any end


class Archive:
    """Feasible solutions that none dominates, oldest first. Of equal points, the first is kept."""

    def __init__(self, solutions: Solutions, size: int) -> None:
        """It is thinned to `size` whenever it has grown to twice that."""
        self.solutions, self._size = list(solutions), size
        self._points = points_of(solutions)

    def add(self, arrivals: Solutions) -> list[int]:
        """Return the positions of the arrivals that entered."""
        feasible = [n for n, solution in enumerate(arrivals) if solution.violation == 0]
        if not feasible:
            return []
        old, everyone = len(self.solutions), self.solutions + [arrivals[n] for n in feasible]
        points = points_of(everyone[old:])
        points = np.vstack([self._points, points]) if old else points
        kept = _non_dominated(points)
        if len(kept) > 2 * self._size:
            kept = np.sort(kept[by_hypervolume(points[kept], self._size)])
        self.solutions, self._points = [everyone[n] for n in kept.tolist()], points[kept]
        return [feasible[n - old] for n in kept[kept >= old].tolist()]


def front_of(solutions: Solutions, size: int | None = None) -> Solutions:
    """The feasible front by rising last objective, with at most `size` points."""
    feasible = [solution for solution in solutions if solution.violation == 0]
    if not feasible:
        return ()
    points = points_of(feasible)
    kept = _non_dominated(points)
    if size and len(kept) > size:
        kept = kept[spread(points[kept], size)]
    return tuple(feasible[n] for n in kept[np.lexsort(points[kept].T)])


def _non_dominated(points: Array) -> Indices:
    if points.shape[1] == 1:
        return points.argmin(axis=0)
    return np.flatnonzero(moocore.is_nondominated(points))


def spread(points: Array, count: int) -> Indices:
    """The points that stand best for all: those of least IGD+ to them, as found by swaps."""
    chosen = by_hypervolume(points, count)
    if len(points) > MOST_PAIRED or count == 1:
        return chosen
    unit = scaled(points)
    loss = _losses(unit, chosen)
    ends = set(_ends(unit).tolist())
    least = loss[:, chosen].min(axis=1)
    gains = np.maximum(least[:, None] - loss, 0).sum(axis=0, dtype=float)  # of adding each point

    def serve(rows: Indices, now: Array) -> None:
        gains[:] -= np.maximum(least[rows, None] - loss[rows], 0).sum(axis=0, dtype=float)
        gains[:] += np.maximum(now[:, None] - loss[rows], 0).sum(axis=0, dtype=float)
        least[rows] = now

    for place in [n for n, point in enumerate(chosen) if point not in ends] * _SWEEPS:
        others = np.delete(chosen, place)
        orphans = np.flatnonzero(loss[:, chosen[place]] <= least)
        serve(orphans, loss[np.ix_(orphans, others)].min(axis=1))
        gains[others] = -np.inf
        chosen[place], gains[others] = gains.argmax(), 0
        served = np.flatnonzero(loss[:, chosen[place]] < least)
        serve(served, loss[served, chosen[place]])
    return chosen


def _losses(unit: Array, start: Indices) -> Array:
    """At [i, j], what is lost if point j has to stand for point i.

    One far-out value can make an objective's scale meaningless. So with three objectives, further
    rows give each pair of them a small say.
    """
    views = [unit, *(np.delete(unit, n, axis=1) for n in range(3) if unit.shape[1] == 3)]
    areas = _areas(unit).astype(np.float32)[:, None]
    whole, *pairs = (np.sqrt(shortfalls(view)) * areas for view in views)
    full, *parts = (loss[:, start].min(axis=1).sum() for loss in (whole, *pairs))
    weighted = (_PAIR_SAY * full / s * loss for s, loss in zip(parts, pairs, strict=True) if s > 0)
    return np.vstack([whole, *weighted])


def _areas(unit: Array) -> Array:
    """How much of the front each point stands for, so that a crowded part counts no more."""
    squares, nearest = cdist(unit, unit, "sqeuclidean"), min(_NEIGHBOURS, len(unit) - 1)
    reach = np.quantile(np.partition(squares, nearest, axis=1)[:, nearest], 0.9)
    return 1 / np.exp(-squares / (reach or 1)).sum(axis=1)


def _ends(unit: Array) -> Indices:
    return np.argmin(unit + 1e-6 * unit.sum(axis=1, keepdims=True), axis=0)


def knee(points: Array) -> int:
    """Where the front bulges most towards the ideal; without a bulge, its most even point."""
    unit = scaled(points)
    sums = unit.sum(axis=1)
    bulges = sums.min() < _BULGE * sums[_ends(unit)].min()
    return int(sums.argmin() if bulges else (unit.max(axis=1) + 1e-6 * sums).argmin())
