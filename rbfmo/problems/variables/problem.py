"""`rbfmo.VariableProblem`: a problem that declares its variables, and so needs no operators."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from pymoo.core.crossover import Crossover as PymooCrossover
from pymoo.core.mutation import Mutation as PymooMutation
from pymoo.core.problem import Problem as PymooProblem

from rbfmo.errors import UserError
from rbfmo.evolution.problem import Solution
from rbfmo.problems.base import Problem
from rbfmo.problems.variables.space import Space
from rbfmo.problems.variables.variation import Vector, WholeCrossover, WholeMutation, as_genomes

if TYPE_CHECKING:
    import pandas as pd


class VariableProblem(Problem[Vector]):
    """A plug-in sets `variables` and `objectives`, and writes `evaluate`."""

    variables: Mapping[str, Any]

    population = 70
    generations = 145  # about 20,000 evaluations on the two default islands
    front_size = 100

    def __init__(self, variables: Mapping[str, Any] | None = None) -> None:
        if variables is not None:
            self.variables = variables

    @abstractmethod
    def evaluate(self, design: Any) -> Sequence[Any]:
        """`design` maps each variable's name to its value."""

    @cached_property
    def space(self) -> Space:
        return Space(getattr(self, "variables", {}))

    def check_names(self) -> None:
        names = Counter([*self.objectives, *self.space.names, "recommended"])
        if twice := [name for name, count in names.items() if count > 1]:
            raise UserError(f"variables: the front would have two columns called {twice[0]!r}")

    def sample(self, rng: np.random.Generator) -> Vector:
        return tuple(self.space.sample(rng).tolist())

    def evaluate_all(self, genomes: Sequence[Vector]) -> list[Solution[Vector]]:
        designs: list[Any] = self.space.designs(np.array(genomes, float))
        return [
            self._solution(genome, self.evaluate(design), self.violation(design))
            for genome, design in zip(genomes, designs, strict=True)
        ]

    def repaired(self, genomes: Sequence[Vector]) -> Sequence[Vector]:
        if self.space.kinds == {"real"}:
            return genomes
        return as_genomes(self.space.snapped(np.array(genomes, float)))

    def adapted(self, operator: Any) -> Any:
        if isinstance(operator, PymooCrossover):
            return WholeCrossover(operator)
        return WholeMutation(operator) if isinstance(operator, PymooMutation) else operator

    def columns(self, genomes: Sequence[Vector]) -> pd.DataFrame:
        return self.space.table(np.array(genomes, float))

    @cached_property
    def dtype(self) -> type:
        """Of a whole vector, as pymoo's operators and problems get it."""
        kinds = self.space.kinds
        return float if "real" in kinds else bool if kinds == {"binary"} else int

    @cached_property
    def as_array_problem(self) -> PymooProblem:
        return PymooProblem(len(self.space.low), xl=self.space.low, xu=self.space.high)
