"""Some generations of islands, and what they leave for the coordinator."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

from rbfmo.evolution.breeding import Breeding, Child
from rbfmo.evolution.effort import credited
from rbfmo.evolution.indicators import volume
from rbfmo.evolution.island import Evaluator, Island
from rbfmo.evolution.operators import Speciality
from rbfmo.evolution.problem import SearchProblem, Solution, Solutions, points_of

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


class Turn(NamedTuple):
    speciality: Speciality
    island: Island
    offspring: int


def advance(
    problem: SearchProblem[Any],
    turns: Sequence[Turn],
    generations: int,
    reference: Sequence[float],
    evaluator: Evaluator,
) -> list[Epoch]:
    """The islands go in step, so that all the children of a generation are evaluated together."""
    breedings = [Breeding(problem, t.speciality, t.island, t.island.rng()) for t in turns]
    epochs = [Epoch(turn.island, [], []) for turn in turns]
    for _ in range(generations):
        broods = [_brood(b, turn.offspring) for b, turn in zip(breedings, turns, strict=True)]
        solutions = iter(evaluator([genome for brood in broods for genome, _ in brood.children]))
        for n, brood in enumerate(broods):
            island, arrived = _grown(breedings[n], brood, [*islice(solutions, len(brood.children))])
            breedings[n] = replace(breedings[n], island=island)
            epochs[n].newcomers.append(arrived)
            epochs[n].records.append(record(island, reference))
    return [
        replace(epoch, island=replace(each.island, rng_state=each.rng.bit_generator.state))
        for epoch, each in zip(epochs, breedings, strict=True)
    ]


class _Brood(NamedTuple):
    children: list[Child]
    made: Counter[str]
    local_evaluations: int


def _brood(breeding: Breeding, offspring: int) -> _Brood:
    before = breeding.problem.local_evaluations
    return _Brood(*breeding.children(offspring), breeding.problem.local_evaluations - before)


def _grown(
    breeding: Breeding, brood: _Brood, solutions: Solutions
) -> tuple[Island, list[Newcomer]]:
    speciality, old, (children, made, local) = breeding.speciality, breeding.island, brood
    island, entered = old.joined(solutions, speciality, breeding.rng)
    survivors, makers = [solutions[n] for n in entered], [children[n][1] for n in entered]
    if speciality.adaptive:
        island = replace(island, credit=credited(old.credit, old.members, survivors, makers, made))
    island = replace(
        island,
        evaluations=old.evaluations + len(solutions) + local,
        used=dict(Counter(old.used) + made),
        survived=dict(Counter(old.survived) + Counter(name for names in makers for name in names)),
    )
    return island, [
        (s, names[0] if names else "") for s, names in zip(survivors, makers, strict=True)
    ]
