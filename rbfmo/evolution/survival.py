"""NSGA-II's order of merit, used for survival, tournaments, migration and the archive."""

from collections.abc import Sequence
from typing import Any

import moocore
import numpy as np
from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance

from rbfmo.arrays import Array
from rbfmo.evolution.problem import Solution

Solutions = Sequence[Solution[Any]]


def merit_order(solutions: Solutions, count: int, rng: np.random.Generator) -> list[int]:
    """Return the positions of the best `count`, best first: by violation, rank, then crowding.

    Unlike pymoo's own survival, this sorts stably, so ties do not depend on the processor.
    """
    points = np.array([solution.objectives for solution in solutions])
    violations = np.array([solution.violation for solution in solutions])
    ranks, crowding = np.full(len(points), len(points)), np.zeros(len(points))
    ranked = np.flatnonzero(violations == 0)
    if points.shape[1] == 1:
        ranks[ranked] = np.unique(points[ranked, 0], return_inverse=True)[1]
    elif len(ranked):
        # Equal points would fill a front with clones. The newest keeps its rank; the rest go last.
        ranked = np.array(list({solutions[i].objectives: i for i in ranked.tolist()}.values()))
        ranks[ranked] = moocore.pareto_rank(points[ranked])
        for rank in np.unique(np.sort(ranks[ranked])[:count]):
            front = np.flatnonzero(ranks == rank)
            crowding[front] = _crowding(points[front])
    order = np.lexsort((rng.random(len(points)), -crowding, ranks, violations))
    return order[:count].tolist()


def _crowding(points: Array) -> Array | float:
    return calc_crowding_distance(points) if len(points) > 2 else np.inf


def non_dominated(solutions: Solutions, limit: int) -> tuple[Solution[Any], ...]:
    """Return the feasible front by rising last objective, thinned to `limit` by crowding.

    Of solutions with equal objectives, the first is kept.
    """
    feasible = [solution for solution in solutions if solution.violation == 0]
    distinct = list({s.objectives: s for s in reversed(feasible)}.values())
    if not distinct:
        return ()
    points = np.array([solution.objectives for solution in distinct])
    kept = np.flatnonzero(moocore.is_nondominated(points))
    kept = kept[np.lexsort(points[kept].T)]
    while len(kept) > limit:
        # Half of the excess at a time, because removing a point makes its neighbours less crowded.
        crowded = np.argsort(calc_crowding_distance(points[kept]), kind="stable")
        kept = np.delete(kept, crowded[: (len(kept) - limit + 1) // 2])
    return tuple(distinct[i] for i in kept)


def hypervolume(solutions: Solutions, reference: Sequence[float]) -> float:
    points = [solution.objectives for solution in solutions if solution.violation == 0]
    return volume(np.array(points).reshape(-1, len(reference)), reference)


def volume(points: Array, reference: Sequence[float]) -> float:
    """Hypervolume, approximated past five objectives, where the exact one takes minutes."""
    if len(points) == 0:
        return 0.0
    if len(reference) > 5:
        return float(moocore.hv_approx(points, ref=list(reference), nsamples=4096))
    return float(moocore.hypervolume(points, ref=list(reference)))


def reference_beyond(points: Array) -> tuple[float, ...]:
    """A point a tenth of the range past the worst value of each objective."""
    spans = np.ptp(points, axis=0)
    return tuple((points.max(axis=0) + 0.1 * np.where(spans > 0, spans, 1.0)).tolist())
