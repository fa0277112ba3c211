"""pymoo's NSGA-II on the models."""

from typing import Any

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.optimize import minimize

from surrogate.fronts.models import Models
from surrogate.space import Array, Space

_POPULATION, _GENERATIONS = 40, 3  # few, since each search goes on from the last


def evolve(models: Models, space: Space, start: Array, rng: np.random.Generator) -> Array:
    """Return a population near the front of the models' means or, at random, of their hopes."""
    problem = _Modelled(models, space, float(rng.integers(2)))
    algorithm = NSGA2(_POPULATION, sampling=start, eliminate_duplicates=False)
    seed = int(rng.integers(2**31))
    result = minimize(problem, algorithm, ("n_gen", _GENERATIONS), False, False, seed=seed)
    return space.snap(result.pop.get("X"))


class _Modelled(Problem):  # type: ignore[misc]
    def __init__(self, models: Models, space: Space, optimism: float) -> None:
        self._models, self._space, self._optimism = models, space, optimism
        super().__init__(space.width, models.goals.count, 1, xl=space.low, xu=space.high)

    def _evaluate(self, x: Array, out: dict[str, Array], *_: Any, **__: Any) -> None:
        out["F"], margins = self._models.expect(self._space.snap(x), self._optimism)
        out["G"] = np.maximum(-margins, 0).sum(axis=1)
