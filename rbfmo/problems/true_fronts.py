"""The true front of a pymoo problem, for reports and comparisons. No search sees it."""

from inspect import signature
from typing import Any
from unittest.mock import patch

import numpy as np
from pymoo.core.problem import Problem as PymooProblem
from pymoo.util.remote import Remote

from rbfmo.arrays import Array

_POINTS = 1_000  # pymoo's 100 or so would favour the algorithm that aims at just those


def true_front(problem: PymooProblem) -> Array | None:
    """None if it is unknown, or if pymoo would have to download it."""
    try:
        with patch.object(Remote, "get_instance", side_effect=ConnectionRefusedError):
            points = np.atleast_2d(_computed(problem)).astype(float)
    except Exception:  # whatever a problem's own formula raises, there is then no true front
        return None
    usable = len(points) and points.shape[1:] == (problem.n_obj,) and np.isfinite(points).all()
    return points if usable else None


def _computed(problem: PymooProblem) -> Any:
    kind, takes = type(problem), signature(problem._calc_pareto_front).parameters
    if kind.__module__ == "pymoo.problems.many.wfg":
        if kind.__name__ in ("WFG1", "WFG2", "WFG3"):
            return problem.pareto_front()
        rays = _rays(problem.n_obj)  # the others' is an ellipsoid, which pymoo only samples
        return rays / np.linalg.norm(rays, axis=1, keepdims=True) * problem.S
    if "ref_dirs" in takes:
        return problem.pareto_front(ref_dirs=_rays(problem.n_obj), use_cache=False)
    if dense := {"n_pareto_points", "n_points"} & set(takes):
        return problem.pareto_front(**dict.fromkeys(dense, _POINTS), use_cache=False)
    return problem.pareto_front()


def _rays(objectives: int) -> Array:
    from pymoo.util.ref_dirs import get_reference_directions
    from pymoo.util.reference_direction import get_partition_closest_to_points

    partitions = get_partition_closest_to_points(_POINTS * (objectives - 1), objectives)
    return get_reference_directions("das-dennis", objectives, n_partitions=partitions)
