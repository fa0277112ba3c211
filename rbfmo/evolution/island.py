"""An island between two epochs, as plain data, and how it starts."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from typing import Any

import numpy as np

from rbfmo.errors import UserError
from rbfmo.evolution.algorithms.base import Memory
from rbfmo.evolution.effort import Credit
from rbfmo.evolution.operators import Initialiser, Speciality
from rbfmo.evolution.problem import FAILED, SearchProblem, Solution, Solutions

_DRAWS_PER_MEMBER = 10  # a tiny search space may hold fewer genomes than the population

Evaluator = Callable[[Sequence[Any]], list[Solution[Any]]]


@dataclass(frozen=True)
class Island:
    members: tuple[Solution[Any], ...]  # best first
    rng_state: Mapping[str, Any]
    evaluations: int
    used: Mapping[str, int] = field(default_factory=dict)  # children made, per operator
    survived: Mapping[str, int] = field(default_factory=dict)  # those that entered the population
    memory: Memory = field(default_factory=dict)  # the algorithm's
    credit: Credit = field(default_factory=dict)

    def rng(self) -> np.random.Generator:
        rng = np.random.default_rng(0)
        rng.bit_generator.state = self.rng_state
        return rng

    def joined(
        self, arrivals: Solutions, speciality: Speciality, rng: np.random.Generator
    ) -> tuple["Island", list[int]]:
        """Return the island after survival, and the positions of the arrivals that stayed."""
        if not arrivals:
            return self, []
        everyone, old = (*self.members, *arrivals), len(self.members)
        order, memory = speciality.algorithm.survive(
            self.members, arrivals, speciality.population, self.memory, rng
        )
        island = replace(self, members=tuple(everyone[n] for n in order), memory=memory)
        return island, sorted(n - old for n in order if n >= old)


def evaluate(problem: SearchProblem[Any], genomes: Sequence[Any]) -> list[Solution[Any]]:
    """Evaluate, and make failures infeasible: NaN would corrupt the sorting without a sign."""
    solutions = problem.evaluate_all(genomes) if genomes else []
    count = len(problem.objectives)
    if solutions and len(solutions[0].objectives) != count:
        raise UserError(
            f"the problem names {count} objectives, but `evaluate` returned "
            f"{len(solutions[0].objectives)} values"
        )
    return [
        solution
        if math.isfinite(sum(solution.objectives) + solution.violation)
        else Solution(solution.genome, (0.0,) * count, FAILED)
        for solution in solutions
    ]


def initial_island(
    problem: SearchProblem[Any],
    speciality: Speciality,
    start_seed: np.random.SeedSequence,
    own_seed: np.random.SeedSequence,
    most: int | None,
    evaluator: Evaluator,
) -> Island:
    """Draw the first population from `start_seed`; the island evolves from `own_seed`."""
    rng = np.random.default_rng(start_seed)
    before = problem.local_evaluations
    refine = speciality.refine_start
    size = min(speciality.start or speciality.population, most or speciality.population)
    wanted = math.ceil(size / (2 if refine else 1))
    genomes: dict[Any, None] = {}
    sources = [_draws(initialiser, problem, rng) for initialiser in speciality.initialisers]
    for source in islice(cycle(sources), wanted * _DRAWS_PER_MEMBER):
        genomes.update(dict.fromkeys(next(source)))
        if len(genomes) >= wanted:
            break
    if refine:
        genomes.update(dict.fromkeys([refine(genome, problem, rng) for genome in genomes]))
    solutions = evaluator(list(dict.fromkeys(problem.repaired(list(genomes))))[:most])
    empty = Island(
        members=(),
        rng_state=np.random.default_rng(own_seed).bit_generator.state,
        evaluations=len(solutions) + problem.local_evaluations - before,
    )
    return empty.joined(solutions, speciality, rng)[0]


def _draws(
    initialiser: Initialiser, problem: SearchProblem[Any], rng: np.random.Generator
) -> Iterator[Sequence[Any]]:
    """A generator's genomes one at a time, since it may never end; a list all at once."""
    while True:
        made = initialiser(problem, rng)
        draws = iter([made] if isinstance(made, Sequence) else ([genome] for genome in made))
        yield next(draws, [])
        yield from draws
