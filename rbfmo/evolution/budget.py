"""How many children each island has, and for how long.

All of it follows from the state at fixed generations, never from where an epoch was cut.
"""

from collections import Counter

from rbfmo.errors import UserError
from rbfmo.evolution.effort import divided, shares
from rbfmo.evolution.state import Plan, State

_PROBES, _FEW_PROBES, _SMALL_BUDGET = 32, 8, 500
_REVIEW = 10  # generations between two looks at the islands' gains, and at whether all have stalled


def probes(plan: Plan) -> int:
    """The evaluations that find the hypervolume's reference."""
    if plan.max_evaluations is None or plan.max_evaluations > _SMALL_BUDGET:
        return _PROBES
    return _FEW_PROBES if plan.max_evaluations >= 2 * _FEW_PROBES else plan.max_evaluations // 4


def start_size(plan: Plan, probed: int) -> int | None:
    """The most evaluations for one island's first population."""
    if plan.max_evaluations is None:
        return None
    if (size := (plan.max_evaluations - probed) // len(plan.specialities)) < 1:
        raise UserError(
            f"search.max_evaluations: {plan.max_evaluations} are too few to start "
            f"{len(plan.specialities)} islands"
        )
    return size


def is_spent(plan: Plan, state: State) -> bool:
    if plan.generations is not None and state.generation >= plan.generations:
        return True
    if plan.max_evaluations is None:
        return False
    # Without a limit on generations, a search of a tiny space would never reach its budget.
    review = state.generation >= _REVIEW and state.generation % _REVIEW == 0
    stalled = review and state.spent(state.generation - _REVIEW) == state.evaluations
    return state.evaluations >= plan.max_evaluations or stalled


def next_epoch(plan: Plan, state: State) -> tuple[int, list[int]]:
    """Return the most generations that can run without another look, and each island's children."""
    offspring = _offspring(plan, state)
    limits = [
        period - state.generation % period for period in (_REVIEW, plan.migration.schedule.interval)
    ]
    if plan.generations is not None:
        limits.append(plan.generations - state.generation)
    if plan.max_evaluations is not None:
        left = plan.max_evaluations - state.evaluations
        if left < sum(offspring):
            return 1, divided(left, offspring)
        unforeseeable = any(speciality.local_search for speciality in plan.specialities)
        limits.append(1 if unforeseeable else left // sum(offspring))
    return min(limits), offspring


def _offspring(plan: Plan, state: State) -> list[int]:
    """Adaptive islands pool their children, and share them by what each added to the archive."""
    offspring = [speciality.offspring for speciality in plan.specialities]
    pool = [n for n, speciality in enumerate(plan.specialities) if speciality.adaptive]
    end = state.generation - state.generation % _REVIEW
    if len(pool) < 2 or end == 0:
        return offspring
    start = end - _REVIEW
    found = Counter(d.island for points in state.discoveries[start + 1 : end + 1] for d in points)
    costs = [state.history[end][n].evaluations - state.history[start][n].evaluations for n in pool]
    weights = shares([found[n] for n in pool], costs) * [offspring[n] for n in pool]
    for n, count in zip(pool, divided(sum(offspring[n] for n in pool), weights), strict=True):
        offspring[n] = count
    return offspring
