"""The order of merit of rbfmo's own algorithms: by violation, by front, then within a front."""

import moocore
import numpy as np
from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance

from rbfmo.evolution.problem import Solutions, points_of
from rbfmo.evolution.thinning import Thinning


def merit_order(
    solutions: Solutions, count: int, rng: np.random.Generator, thinning: Thinning | None = None
) -> list[int]:
    """Return the positions of the best `count`, best first.

    Crowding distance orders each front, except that `thinning` chooses from the last that fits.
    Unlike pymoo's own survival, this sorts stably, so ties do not depend on the processor.
    """
    points = points_of(solutions)
    violations = np.array([solution.violation for solution in solutions])
    ranks, worth = np.full(len(points), len(points)), np.zeros(len(points))
    ranked = np.flatnonzero(violations == 0)
    if points.shape[1] == 1:
        ranks[ranked] = np.unique(points[ranked, 0], return_inverse=True)[1]
    elif len(ranked):
        # Equal points would fill a front with clones. The newest keeps its rank; the rest go last.
        ranked = np.array(list({solutions[i].objectives: i for i in ranked.tolist()}.values()))
        ranks[ranked] = moocore.pareto_rank(points[ranked])
        fitting = np.sort(ranks[ranked])[:count]
        for rank in np.unique(fitting):
            front = np.flatnonzero(ranks == rank)
            if thinning and rank == fitting[-1]:
                kept = front[thinning(points[front], int((fitting == rank).sum()))]
                worth[kept] = np.arange(len(kept), 0, -1)
            else:
                worth[front] = calc_crowding_distance(points[front]) if len(front) > 2 else np.inf
    order = np.lexsort((rng.random(len(points)), -worth, ranks, violations))
    return order[:count].tolist()
