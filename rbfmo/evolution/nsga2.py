"""The one adapter to pymoo: it runs an island's generations on `NSGA2`.

A population is always kept best first. NSGA-II's crowded tournament is then won by the lower
position, and an island needs no state beyond its members and its generator.
"""

import inspect
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.crossover import Crossover as PymooCrossover
from pymoo.core.individual import Individual
from pymoo.core.infill import InfillCriterion
from pymoo.core.mutation import Mutation as PymooMutation
from pymoo.core.population import Population
from pymoo.core.problem import Problem as PymooProblem
from pymoo.core.survival import Survival
from pymoo.core.termination import NoTermination

from rbfmo.evolution.island import Island, evaluate
from rbfmo.evolution.operators import Speciality
from rbfmo.evolution.problem import SearchProblem, Solution
from rbfmo.evolution.survival import hypervolume, merit_order

_CONFIG = Individual.default_config()  # shared, because each would make its own
_BREEDING_ROUNDS = 10  # attempts to replace children that already exist


@dataclass(frozen=True)
class Record:
    """One island after one generation."""

    hypervolume: float
    best: float | None  # the lowest first objective; None while nothing is feasible
    evaluations: int


@dataclass(frozen=True)
class Epoch:
    island: Island
    records: list[Record]
    newcomers: list[list[Solution[Any]]]  # per generation, the children that survived


def record(
    members: Sequence[Solution[Any]], evaluations: int, reference: Sequence[float]
) -> Record:
    best = min((m.objectives[0] for m in members if m.violation == 0), default=None)
    return Record(hypervolume(members, reference), best, evaluations)


def advance(
    problem: SearchProblem[Any],
    speciality: Speciality,
    island: Island,
    generations: int,
    reference: Sequence[float],
) -> Epoch:
    breeding = _Breeding(problem, speciality, Counter(island.used))
    algorithm = _resume_algorithm(island, breeding, len(problem.objectives))
    survived, evaluations = Counter(island.survived), island.evaluations
    records, newcomers = [], []
    for _ in range(generations):
        before = problem.local_evaluations
        children = algorithm.ask()
        arrived = []
        if children is not None:  # None: the operators found nothing new, and the island waits
            solutions = evaluate(problem, [child.genome for child in children])
            for child, solution in zip(children, solutions, strict=True):
                child.solution = solution
            algorithm.tell(infills=children)
            alive = set(algorithm.pop)
            arrived = [child for child in children if child in alive]
            survived.update(name for child in arrived for name in child.operators)
            evaluations += len(children)
        evaluations += problem.local_evaluations - before
        newcomers.append([child.solution for child in arrived])
        records.append(record([m.solution for m in algorithm.pop], evaluations, reference))
    members = tuple(member.solution for member in algorithm.pop)
    state = algorithm.random_state.bit_generator.state
    evolved = Island(members, state, evaluations, dict(breeding.used), dict(survived))
    return Epoch(evolved, records, newcomers)


def takes(operator: Any, parents: int) -> bool:
    """Whether an operator can be called with this many genomes."""
    if isinstance(operator, PymooCrossover):
        return parents == operator.n_parents == 2
    if isinstance(operator, PymooMutation):
        return parents == 1
    try:
        inspect.signature(operator).bind(*[None] * (parents + 2))
    except TypeError:
        return False
    return True


class _Member(Individual):  # type: ignore[misc]
    solution: Solution[Any]

    def __init__(self, genome: Any, operators: tuple[str, ...] = ()) -> None:
        self.data: dict[str, Any] = {}  # all that NSGA2 touches; pymoo's own set-up is slow
        self.genome, self.operators = genome, operators


class _Algorithm(NSGA2):  # type: ignore[misc]
    def _set_optimum(self, **_: Any) -> None:
        """Skip pymoo's own front, a tenth of its time: the coordinator keeps the archive."""


class _Survival(Survival):  # type: ignore[misc]
    def _do(
        self, _: Any, pop: Population, *, n_survive: int, random_state: Any, **__: Any
    ) -> Population:
        return pop[merit_order([member.solution for member in pop], n_survive, random_state)]


_Child = tuple[Any, tuple[str, ...]]  # a genome, and the operators that made it


class _Breeding(InfillCriterion):  # type: ignore[misc]
    """Mating that tosses its coins first. pymoo's runs every operator, then discards some work."""

    def __init__(
        self, problem: SearchProblem[Any], speciality: Speciality, used: Counter[str]
    ) -> None:
        super().__init__()
        self.problem, self.speciality, self.used = problem, speciality, used

    def do(
        self, _: Any, pop: Population, count: int, *, random_state: Any, **__: Any
    ) -> Population:
        parents = [member.genome for member in pop]
        known = set(parents)
        children: list[_Member] = []
        for _round in range(_BREEDING_ROUNDS):
            for genome, operators in self._breed(parents, count - len(children), random_state):
                self.used.update(operators)
                if genome not in known:
                    known.add(genome)
                    children.append(_Member(genome, operators))
            if len(children) == count:
                break
        return Population(children)

    def _breed(self, parents: list[Any], count: int, rng: np.random.Generator) -> list[_Child]:
        winners = rng.integers(len(parents), size=((count + 1) // 2, 2, 2)).min(axis=2)
        couples = [(parents[first], parents[second]) for first, second in winners]
        children = self._cross(couples, rng)
        while len(children) > count:  # at random, because the crossed ones come last
            del children[rng.integers(len(children))]
        children = self._mutate(children, rng)
        if search := self.speciality.local_search:
            return [(search(genome, self.problem, rng), names) for genome, names in children]
        return children

    def _cross(self, couples: list[tuple[Any, Any]], rng: np.random.Generator) -> list[_Child]:
        options = self.speciality.crossovers
        picks = _pick(len(options), self.speciality.crossover_probability, len(couples), rng)
        children: list[_Child] = [(g, ()) for i in np.flatnonzero(picks < 0) for g in couples[i]]
        for option, (name, crossover) in enumerate(options):
            chosen = [couples[i] for i in np.flatnonzero(picks == option)]
            genomes: Iterable[Any]
            if isinstance(crossover, PymooCrossover) and chosen:
                matings = [[{"X": vector} for vector in pair] for pair in np.array(chosen)]
                genomes = self._apply_pymoo(crossover, matings, rng)
            else:
                genomes = (g for pair in chosen for g in crossover(*pair, self.problem, rng))
            children += [(genome, (name,)) for genome in genomes]
        return children

    def _mutate(self, children: list[_Child], rng: np.random.Generator) -> list[_Child]:
        options = self.speciality.mutations
        picks = _pick(len(options), self.speciality.mutation_probability, len(children), rng)
        for option, (name, mutation) in enumerate(options):
            rows = np.flatnonzero(picks == option)
            genomes = [children[row][0] for row in rows]
            if isinstance(mutation, PymooMutation) and genomes:
                vectors = Population([Individual(_CONFIG, X=x) for x in np.array(genomes)])
                genomes = self._apply_pymoo(mutation, vectors, rng)
            else:
                genomes = [mutation(genome, self.problem, rng) for genome in genomes]
            for row, genome in zip(rows, genomes, strict=True):
                children[row] = (genome, (*children[row][1], name))
        return children

    def _apply_pymoo(self, operator: Any, parents: Any, rng: np.random.Generator) -> list[Any]:
        """pymoo's own operators work on whole batches of vectors, within the problem's bounds."""
        vectors = operator(self.problem.pymoo, parents, random_state=rng, to_numpy=True)  # type: ignore[attr-defined]
        return [tuple(vector) for vector in vectors.tolist()]


def _pick(options: int, probability: float, count: int, rng: np.random.Generator) -> Any:
    """Choose an operator for each of `count` places, or -1 for none."""
    if options == 0:
        return np.full(count, -1)
    return np.where(rng.random(count) < probability, rng.integers(options, size=count), -1)


def _resume_algorithm(island: Island, breeding: _Breeding, objectives: int) -> NSGA2:
    algorithm = _Algorithm(
        pop_size=breeding.speciality.population,
        n_offsprings=breeding.speciality.offspring,
        mating=breeding,
        survival=_Survival(),
        output=None,
    )
    algorithm.setup(PymooProblem(n_obj=objectives), termination=NoTermination(), seed=island.rng())
    algorithm.pop = Population([_Member(solution.genome) for solution in island.members])
    for member, solution in zip(algorithm.pop, island.members, strict=True):
        member.solution = solution
    algorithm.is_initialized, algorithm.n_iter, algorithm.start_time = True, 1, 0.0
    return algorithm
