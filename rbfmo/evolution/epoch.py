"""Some generations of one island, and what they leave for the coordinator."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from rbfmo.evolution.breeding import Breeding
from rbfmo.evolution.effort import credited
from rbfmo.evolution.indicators import volume
from rbfmo.evolution.island import Island, evaluate
from rbfmo.evolution.operators import Speciality
from rbfmo.evolution.problem import SearchProblem, Solution, points_of

Newcomer = tuple[Solution[Any], str]  # a child that survived, and the first operator that made it

_SAMPLES = 256  # for a hypervolume that only shows progress


@dataclass(frozen=True)
class Record:
    """One island after one generation."""

    hypervolume: float
    best: float | None  # the lowest first objective; None while nothing is feasible
    evaluations: int
    others: Sequence[float] = ()  # the lowest of each further objective


@dataclass(frozen=True)
class Epoch:
    island: Island
    records: list[Record]
    newcomers: list[list[Newcomer]]  # per generation


def record(island: Island, reference: Sequence[float]) -> Record:
    points = points_of([member for member in island.members if member.violation == 0])
    if not len(points):
        return Record(0.0, None, island.evaluations, [])
    best, *others = points.min(axis=0).tolist()
    return Record(volume(points, reference, _SAMPLES), best, island.evaluations, others)


def advance(
    problem: SearchProblem[Any],
    speciality: Speciality,
    island: Island,
    generations: int,
    offspring: int,
    reference: Sequence[float],
) -> Epoch:
    rng, records, newcomers = island.rng(), [], []
    for _ in range(generations):
        island, arrived = _generation(Breeding(problem, speciality, island, rng), offspring)
        newcomers.append(arrived)
        records.append(record(island, reference))
    return Epoch(replace(island, rng_state=rng.bit_generator.state), records, newcomers)


def _generation(breeding: Breeding, offspring: int) -> tuple[Island, list[Newcomer]]:
    problem, speciality, old = breeding.problem, breeding.speciality, breeding.island
    before = problem.local_evaluations
    children, made = breeding.children(offspring)
    solutions = evaluate(problem, [genome for genome, _ in children])
    island, entered = old.joined(solutions, speciality, breeding.rng)
    survivors, makers = [solutions[n] for n in entered], [children[n][1] for n in entered]
    if speciality.adaptive:
        island = replace(island, credit=credited(old.credit, old.members, survivors, makers, made))
    island = replace(
        island,
        evaluations=old.evaluations + len(solutions) + problem.local_evaluations - before,
        used=dict(Counter(old.used) + made),
        survived=dict(Counter(old.survived) + Counter(name for names in makers for name in names)),
    )
    return island, [
        (s, names[0] if names else "") for s, names in zip(survivors, makers, strict=True)
    ]
