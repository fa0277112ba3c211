"""pymoo's own selection and survival. Its objects are made anew from the memory in each call."""

import copy
import warnings
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np
from pymoo.core.individual import Individual
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.survival import Survival
from pymoo.operators.selection.tournament import TournamentSelection

from rbfmo.arrays import Array, Indices
from rbfmo.evolution.algorithms.attributes import attributes_of, restore
from rbfmo.evolution.algorithms.base import Algorithm, Memory
from rbfmo.evolution.problem import FAILED, Solutions, points_of

_CONFIG = Individual.default_config()  # shared, because each would make its own


class WithSurvival(Algorithm):
    """Any of pymoo's survivals, with NSGA-II's tournament on whatever crowding it has set."""

    ends_with_population = True

    def __init__(self, survival: Survival | None = None) -> None:
        self._given = survival

    def _survival(self, objectives: int, size: int, memory: Memory) -> Survival:
        return copy.deepcopy(self._given)

    def _tournament(self) -> Any:
        from pymoo.algorithms.moo.nsga2 import binary_tournament

        return binary_tournament

    def _context(self, members: Solutions) -> dict[str, Any]:
        return {}

    def select(
        self, members: Solutions, memory: Memory, couples: int, rng: np.random.Generator
    ) -> Indices:
        # Only their order counts. On a tie, NSGA-III's tournament would toss an unseeded coin.
        violations = np.array([member.violation for member in members])
        places = 1.0 + np.argsort(np.argsort(violations, kind="stable"))
        population = _population(members, np.where(violations > 0, places, 0))
        for individual, crowding in zip(population, memory["crowding"], strict=True):
            individual.data["crowding"] = crowding
        nsga2 = SimpleNamespace(tournament_type="comp_by_dom_and_crowding", random_state=rng)
        selection = TournamentSelection(func_comp=self._tournament())
        return selection.do(None, population, couples, 2, False, random_state=rng, algorithm=nsga2)

    def survive(
        self,
        members: Solutions,
        arrivals: Solutions,
        size: int,
        memory: Memory,
        rng: np.random.Generator,
    ) -> tuple[list[int], Memory]:
        everyone = [*members, *arrivals]
        problem = Problem(n_obj=len(everyone[0].objectives), n_ieq_constr=1)
        population = _population(everyone, np.array([each.violation for each in everyone]))
        survival = self._survival(problem.n_obj, size, memory)
        restore(survival, memory.get("survival", {}))
        with warnings.catch_warnings(), np.errstate(all="ignore"):  # NSGA-III turns all off
            survivors = survival.do(
                problem, population, n_survive=size, random_state=rng, **self._context(members)
            )
        order = sorted(survivors, key=lambda i: (i.CV[0], i.get("rank") or 0, -_crowding(i)))
        kept = {"survival": attributes_of(survival), "crowding": list(map(_crowding, order))}
        return [individual.data["position"] for individual in order], kept


class NSGA2(WithSurvival):
    def __init__(self) -> None:
        from pymoo.operators.survival.rank_and_crowding import RankAndCrowding

        super().__init__(RankAndCrowding())


class NSGA3(WithSurvival):
    """With one reference direction per member, spread by Riesz's s-energy."""

    least_objectives = 2

    def __init__(self) -> None:
        super().__init__()

    def _survival(self, objectives: int, size: int, memory: Memory) -> Survival:
        from pymoo.algorithms.moo.nsga3 import ReferenceDirectionSurvival

        # `restore` brings back the directions, which take seconds to find.
        stand_in = np.eye(objectives)
        return ReferenceDirectionSurvival(stand_in if memory else directions(objectives, size))

    def _tournament(self) -> Any:
        from pymoo.algorithms.moo.nsga3 import comp_by_cv_then_random

        return comp_by_cv_then_random


class SMSEMOA(WithSurvival):
    least_objectives = 2

    def __init__(self) -> None:
        from pymoo.algorithms.moo.sms import LeastHypervolumeContributionSurvival

        super().__init__(LeastHypervolumeContributionSurvival())

    def _tournament(self) -> Any:
        from pymoo.algorithms.moo.sms import cv_and_dom_tournament

        return cv_and_dom_tournament

    def _context(self, members: Solutions) -> dict[str, Any]:
        """As `SMSEMOA` does, it scales the objectives by the parents alone."""
        points = points_of([member for member in members if member.violation < FAILED])
        return {"ideal": points.min(0), "nadir": points.max(0) + 1e-32} if len(points) else {}


@cache
def directions(objectives: int, count: int) -> Array:
    from pymoo.util.ref_dirs import get_reference_directions
    from pymoo.util.reference_direction import get_partition_closest_to_points

    if objectives > 2 and objectives < count <= 500:  # more would take minutes
        return get_reference_directions("energy", objectives, count, seed=1)
    partitions = get_partition_closest_to_points(max(count, objectives), objectives)
    return get_reference_directions("das-dennis", objectives, n_partitions=partitions)


def _population(solutions: Solutions, violations: Array) -> Population:
    rows = zip(points_of(solutions), violations[:, None], strict=True)
    return Population(
        [Individual(_CONFIG, F=f, G=cv, CV=cv, position=n) for n, (f, cv) in enumerate(rows)]
    )


def _crowding(individual: Individual) -> float:
    return float(individual.data.get("crowding", 0.0))
