"""Two classic problems, on random instances. Both are short examples of declared variables."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeInt

from rbfmo.problems.variables.problem import VariableProblem

Goals = Annotated[int, Field(ge=1, le=10)]


class Knapsack(VariableProblem):
    """Each item has a weight and several profits, and half of the weight fits."""

    def __init__(
        self,
        items: Annotated[int, Field(ge=1, le=100_000)] = 100,
        profits: Goals = 2,
        instance: NonNegativeInt = 0,
    ) -> None:
        drawn = np.random.default_rng(instance).integers(10, 101, size=(1 + profits, items))
        self.weights, self.profits = drawn[0], drawn[1:]
        self.capacity = self.weights.sum() / 2
        self.variables = {"item": {"binary": True, "size": items}}
        self.objectives = [f"profit_left{n + 1}" for n in range(profits)]

    def evaluate(self, design: Any) -> tuple[Any, Any]:
        packed = design["item"]
        return self.profits @ ~packed, [self.weights @ packed - self.capacity]


class Salesman(VariableProblem):
    """One round trip through all cities, which lie elsewhere on each of several maps."""

    def __init__(
        self,
        cities: Annotated[int, Field(ge=2, le=100_000)] = 30,
        maps: Goals = 2,
        instance: NonNegativeInt = 0,
    ) -> None:
        east, north = np.random.default_rng(instance).random((2, maps, cities))
        self.places = east + 1j * north
        self.variables = {"stop": {"permutation": cities}}
        self.objectives = [f"length{n + 1}" for n in range(maps)]

    def evaluate(self, design: Any) -> Any:
        route = self.places[:, design["stop"]]
        return np.abs(np.diff(route, prepend=route[:, -1:])).sum(axis=1)
