"""The three kinds of operator, and an island's choice of them.

An operator is any callable of the right shape. It draws only from `rng`, and returns new
genomes without changing the ones it was given.
"""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any, Protocol

import numpy as np
from pymoo.core.crossover import Crossover as PymooCrossover
from pymoo.core.mutation import Mutation as PymooMutation
from scipy.spatial import KDTree

from rbfmo.arrays import Array, Indices
from rbfmo.evolution.algorithms.base import Algorithm
from rbfmo.evolution.algorithms.ranked import Crowding
from rbfmo.evolution.indicators import scaled
from rbfmo.evolution.problem import Solutions, points_of

_NEIGHBOURS = 6


class Initialiser(Protocol):
    def __call__(self, problem: Any, rng: np.random.Generator, /) -> Iterable[Any]:
        """Yield genomes, which are drawn as they are needed, or return a list to be taken whole."""


class Crossover(Protocol):
    def __call__(
        self, first: Any, second: Any, problem: Any, rng: np.random.Generator, /
    ) -> Sequence[Any]:
        """Return a list of children."""


class Mutation(Protocol):
    def __call__(self, genome: Any, problem: Any, rng: np.random.Generator, /) -> Any:
        """Return one child."""


class Parents:
    """An island's members, as a crossover of many couples at once sees them."""

    def __init__(self, members: Solutions) -> None:
        self._members, self.genomes = members, [member.genome for member in members]

    @cached_property
    def vectors(self) -> Array:
        return np.array(self.genomes, float)

    @cached_property
    def _neighbours(self) -> Indices:
        points = scaled(points_of(self._members))
        ranks = range(2, min(_NEIGHBOURS + 1, len(points)) + 1)  # the nearest is the member itself
        return KDTree(points).query(points, list(ranks) or [1])[1]

    def near(self, members: Indices, count: int, rng: np.random.Generator) -> Array:
        """For each member, `count` vectors of others that are close in the objectives."""
        picks = rng.integers(self._neighbours.shape[1], size=(count, len(members)))
        return self.vectors[self._neighbours[members, picks]]


class BatchCrossover(ABC):
    @abstractmethod
    def __call__(
        self, parents: Parents, couples: Indices, problem: Any, rng: np.random.Generator
    ) -> list[Any]:
        """Return the children of all the couples, which are positions in `parents`."""


class BatchMutation(ABC):
    @abstractmethod
    def __call__(self, genomes: list[Any], problem: Any, rng: np.random.Generator) -> list[Any]:
        """Return one child of each."""


def takes(operator: Any, parents: int) -> bool:
    """Whether an operator can be given this many genomes."""
    if isinstance(operator, PymooCrossover | BatchCrossover):
        return parents == getattr(operator, "n_parents", 2) == 2
    if isinstance(operator, PymooMutation | BatchMutation):
        return parents == 1
    try:
        inspect.signature(operator).bind(*[None] * (parents + 2))
    except TypeError:
        return False
    return True


def resample(genome: Any, problem: Any, rng: np.random.Generator) -> Any:
    """A mutation that suits any problem, and learns nothing."""
    return problem.sample(rng)


def sample(problem: Any, rng: np.random.Generator) -> Iterable[Any]:
    """The default initialiser: one of the problem's own random genomes."""
    yield problem.sample(rng)


@dataclass(frozen=True, kw_only=True)
class Speciality:
    """What one island does. Operators come with their names, by which their use is counted."""

    name: str
    population: int
    offspring: int
    algorithm: Algorithm = Crowding()  # noqa: RUF009  (frozen)
    adaptive: bool = False  # whether children go to the operators and the islands that gain
    start: int | None = None  # genomes that are enough to begin with; default: the population
    initialisers: Sequence[Initialiser] = (sample,)
    refine_start: Mutation | None = None  # makes half of the first population from the other half
    crossovers: Sequence[tuple[str, Crossover | BatchCrossover]] = ()
    mutations: Sequence[tuple[str, Mutation | BatchMutation]] = ()
    local_search: Mutation | None = None  # applied to every child, last
    crossover_probability: float = 0.5
    mutation_probability: float = 0.5


def merged(specialities: Sequence[Speciality]) -> Speciality:
    """One population that has every island's operators, and as many children."""
    return replace(
        specialities[0],
        offspring=sum(each.offspring for each in specialities),
        crossovers=[named for each in specialities for named in each.crossovers],
        mutations=[named for each in specialities for named in each.mutations],
        crossover_probability=fmean(
            s.crossover_probability * bool(s.crossovers) for s in specialities
        ),
        mutation_probability=max(each.mutation_probability for each in specialities),
    )
