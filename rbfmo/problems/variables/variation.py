"""pymoo's crossovers and mutations, on all variables or each on the kind that it suits."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from pymoo.core.population import Population
from pymoo.core.problem import Problem as PymooProblem
from pymoo.core.variable import get

from rbfmo.arrays import Array, Indices
from rbfmo.evolution.operators import BatchCrossover, BatchMutation, Parents
from rbfmo.problems.variables.space import Space

Vector = tuple[float, ...]


def as_genomes(vectors: Array) -> list[Vector]:
    return list(map(tuple, vectors.tolist()))


@dataclass(frozen=True)
class Crossover(BatchCrossover):
    numbers: Any  # for real and integer variables
    labels: Any  # binary and choice
    orders: Any  # permutations

    def __call__(
        self, parents: Parents, couples: Indices, problem: Any, rng: np.random.Generator
    ) -> list[Vector]:
        space, pairs = problem.space, parents.vectors[couples.T]
        for operator, columns, dtype in (
            (self.numbers, space.numbers, float),
            (self.labels, space.labels, int),
            *((self.orders, order, int) for order in space.orders),
        ):
            if len(columns):
                part: Array = pairs[..., columns].astype(dtype)
                pairs[..., columns] = _apply(operator, _box(space, columns), part, rng)
        return as_genomes(pairs.reshape(-1, pairs.shape[2]))


@dataclass(frozen=True)
class Mutation(BatchMutation):
    """Of all variables together, one is changed on average, as pymoo does within one kind."""

    numbers: Any
    bits: Any
    orders: Any

    def __call__(self, genomes: list[Any], problem: Any, rng: np.random.Generator) -> list[Vector]:
        space, vectors = problem.space, np.array(genomes, float)
        for operator, columns, dtype in (
            (self.numbers, space.numbers, float),
            (self.bits, space.bits, bool),
            *((self.orders, order, int) for order in space.orders),
        ):
            if len(columns):
                chosen = rng.random(len(vectors)) < len(columns) / len(space.low)
                part: Array = vectors[at := np.ix_(chosen, columns)].astype(dtype)
                if part.size:
                    vectors[at] = _apply(operator, _box(space, columns), part, rng)
        if len(choices := space.choices):
            # pymoo's own mutation of choices, which draws them anew, needs them as objects.
            drawn = rng.integers(space.high[choices] + 1, size=(len(vectors), len(choices)))
            changed = rng.random(drawn.shape) < min(0.5, 1 / len(space.low))
            vectors[:, choices] = np.where(changed, drawn, vectors[:, choices])
        return as_genomes(vectors)


@dataclass(frozen=True)
class WholeCrossover(BatchCrossover):
    operator: Any

    def __call__(
        self, parents: Parents, couples: Indices, problem: Any, rng: np.random.Generator
    ) -> list[Vector]:
        pairs = parents.vectors[couples.T].astype(problem.dtype)
        children = _apply(self.operator, problem.as_array_problem, pairs, rng)
        return as_genomes(children.reshape(-1, pairs.shape[2]))


@dataclass(frozen=True)
class WholeMutation(BatchMutation):
    operator: Any

    def __call__(self, genomes: list[Any], problem: Any, rng: np.random.Generator) -> list[Vector]:
        vectors = np.array(genomes).astype(problem.dtype)
        return as_genomes(_apply(self.operator, problem.as_array_problem, vectors, rng))


def _box(space: Space, columns: Indices) -> PymooProblem:
    return PymooProblem(len(columns), xl=space.low[columns], xu=space.high[columns])


def _apply(operator: Any, problem: PymooProblem, X: Any, rng: np.random.Generator) -> Array:
    """What calling the operator does, without an `Individual` for each vector.

    `X` is (vectors, variables) for a mutation, and (2, couples, variables) for a crossover.
    """
    if X.ndim == 3 and operator.vtype:
        X = X.astype(operator.vtype)
    made = np.array(operator._do(problem, X.copy(), random_state=rng), float)
    skipped = rng.random(X.shape[-2]) >= get(operator.prob)
    made[..., skipped, :] = (X[np.arange(len(made)) % 2] if X.ndim == 3 else X)[..., skipped, :]
    if operator.repair is not None:
        individuals = Population.new(X=made.reshape(-1, made.shape[-1]))
        made = operator.repair.do(problem, individuals).get("X").reshape(made.shape).astype(float)
    return made
