"""A problem and its evaluations as the `surrogate` package takes them."""

from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from rbfmo.errors import UserError
from rbfmo.problems.slow.evaluation import Evaluation
from rbfmo.problems.variables.problem import VariableProblem
from rbfmo.problems.variables.variation import Vector

# The models' time grows with the cube of the evaluations.
MOST_EVALUATIONS, MOST_COORDINATES = 1000, 200


def has_torch() -> bool:
    return find_spec("torch") is not None


def load() -> None:
    """PyTorch takes seconds to import, which the workers need not wait for."""
    import_module("surrogate.fronts.proposer")


def coordinates(problem: VariableProblem) -> int:
    return sum(len(each.items) if each.choice else 1 for each in problem.space.by_column)


class Modelled:
    """A study of the genome's codes. The codes of a permutation are keys that sort as it does."""

    def __init__(
        self,
        problem: VariableProblem,
        known: Sequence[Evaluation],
        budget: int = 1,
        seed: int = 0,
        path: Path | None = None,
        outputs: Sequence[str] = (),
    ) -> None:
        """With `outputs`, it models those, and not the objectives and the constraints."""
        from surrogate import Choice, Integer, Real, Study, TuningError

        self._space, self._outputs = problem.space, outputs
        kinds = [each.kind for each in self._space.by_column]
        dimensions: dict[str, Any] = {
            name: Choice(range(int(high) + 1))
            if kind == "choice"
            else (Real if kind in ("real", "permutation") else Integer)(low, high)
            for name, kind, low, high in zip(
                self._space.names,
                kinds,
                self._space.low.tolist(),
                self._space.high.tolist(),
                strict=True,
            )
            if low < high
        }
        if not dimensions:
            raise UserError("variables: each has only one value, so there is nothing to search")
        limits = 0 if outputs else max(len(each.solution.constraints) for each in known)
        names = outputs or [f"f{n + 1}" for n in range(len(problem.objectives))]
        try:
            self.study = Study(
                dimensions,
                budget,
                objectives=dict.fromkeys(names, "min"),
                constraints={f"g{n + 1}": {"max": 0} for n in range(limits)},
                seed=seed,
                path=path,
            )
        except TuningError as error:
            raise UserError(str(error)) from None
        vectors = self._space.snapped(np.array([each.solution.genome for each in known], float))
        for each, codes in zip(known, vectors, strict=True):
            self.study.add(dict(zip(self._space.names, codes, strict=True)), self.outcome(each))

    def genome(self, params: dict[str, Any]) -> Vector:
        codes = dict(zip(self._space.names, self._space.low, strict=True)) | params
        return tuple(self._space.snapped(np.array([[*codes.values()]], float))[0].tolist())

    def outcome(self, evaluation: Evaluation) -> Any:
        solution = evaluation.solution
        if evaluation.failed:
            return RuntimeError(evaluation.status)
        if self._outputs:
            return evaluation.outputs
        return [*solution.objectives, *solution.constraints]
