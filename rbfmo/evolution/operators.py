"""The three kinds of operator, and an island's choice of them.

An operator is any callable of the right shape. It draws only from `rng`, and returns new
genomes without changing the ones it was given.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, Protocol

import numpy as np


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


def sample(problem: Any, rng: np.random.Generator) -> Iterable[Any]:
    """The default initialiser: one of the problem's own random genomes."""
    yield problem.sample(rng)


@dataclass(frozen=True, kw_only=True)
class Speciality:
    """What one island does. Operators come with their names, by which their use is counted."""

    name: str
    population: int
    offspring: int
    start: int | None = None  # genomes that are enough to begin with; default: the population
    initialisers: Sequence[Initialiser] = (sample,)
    refine_start: Mutation | None = None  # makes half of the first population from the other half
    crossovers: Sequence[tuple[str, Crossover]] = ()
    mutations: Sequence[tuple[str, Mutation]] = ()
    local_search: Mutation | None = None  # applied to every child, last
    crossover_probability: float = 0.5
    mutation_probability: float = 0.5


def merged(specialities: Sequence[Speciality]) -> Speciality:
    """One population that has every island's operators, and as many children. It starts small."""
    return replace(
        specialities[0],
        start=math.ceil(specialities[0].population / 3),
        offspring=sum(each.offspring for each in specialities),
        crossovers=[named for each in specialities for named in each.crossovers],
        mutations=[named for each in specialities for named in each.mutations],
        crossover_probability=fmean(
            s.crossover_probability * bool(s.crossovers) for s in specialities
        ),
        mutation_probability=max(each.mutation_probability for each in specialities),
    )
