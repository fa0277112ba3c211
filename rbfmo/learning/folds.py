"""The search inside one fold, and its checkpoint."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rbfmo.data.schema import Schema
from rbfmo.evolution.engines.serial import Serial
from rbfmo.evolution.migration import Periodic
from rbfmo.evolution.operators import merged
from rbfmo.evolution.problem import Solutions
from rbfmo.evolution.search import Search
from rbfmo.evolution.state import Plan
from rbfmo.learning.candidates import Candidate, fitted, shortlist, undominated
from rbfmo.learning.family import Family
from rbfmo.learning.model import model_from_json
from rbfmo.storage import reading, stamp, write_json

VERSION = 1

# A short search runs this share of the generations, which chooses a size as well as all of them.
_SHARE = 0.15
# It goes on while its best error is above the final search's by this much for each fold, plus this
# share of the front's span. A stuck fold makes a good model look bad, the more so among few.
_BEHIND, _NEGLIGIBLE = 0.05, 0.002


@dataclass(frozen=True)
class FoldPlan:
    plan: Plan
    least_generations: float
    goal: float = math.inf  # the first objective at which the search may stop early


def full_search(plan: Plan) -> FoldPlan:
    return FoldPlan(plan, math.inf)


def short_search(plan: Plan, front: Solutions, generations: int, folds: int) -> FoldPlan:
    """One population in the place of the islands, since starting an island is most of its cost."""
    errors = [solution.objectives[0] for solution in front]
    together = merged(plan.specialities)
    short = replace(
        plan,
        specialities=[replace(together, start=math.ceil(together.population / 3))],
        migration=replace(
            plan.migration, links=(), schedule=Periodic(1)
        ),  # to look each generation
        generations=generations,
        max_seconds=plan.max_seconds and plan.max_seconds / (2 * folds),
    )
    best = min(errors)
    goal = best + _BEHIND * folds * abs(best) + _NEGLIGIBLE * (max(errors) - best)
    return FoldPlan(short, math.ceil(_SHARE * generations), goal)


def search_fold(family: Family[Any], fold: FoldPlan, index: int) -> list[Candidate]:
    search = Search(family, replace(fold.plan, stream=(index,)))
    with Serial().open(search, 1) as workers:
        for state in search.evolve(workers):
            reached = any(solution.objectives[0] <= fold.goal for solution in state.archive)
            if reached and state.generation >= fold.least_generations:
                break
    return undominated(fitted(family, solution) for solution in shortlist(search.front(state)))


def save_fold(path: Path, front: Sequence[Candidate], generation: int) -> None:
    """`generation` is that of the final search, which set the fold's length."""
    stored = [{**vars(c), "model": {**c.model.to_json(), "schema": None}} for c in front]
    path.parent.mkdir(exist_ok=True)
    write_json(
        path, {**stamp("fold", VERSION), "generation": generation, "front": stored}, indent=None
    )


def load_fold(path: Path, schema: Schema, generation: int) -> list[Candidate] | None:
    """None if there is none for a final search of this length."""
    if not path.exists():
        return None
    with reading(path, "fold", VERSION) as data:
        if data["generation"] != generation:
            return None
        return [
            Candidate(**{**stored, "model": model_from_json({**stored["model"], "schema": schema})})
            for stored in data["front"]
        ]
