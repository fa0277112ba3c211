"""One dear evaluation, and all that is kept of it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from rbfmo.evolution.island import evaluate
from rbfmo.evolution.problem import FAILED, Solution
from rbfmo.problems.variables.problem import VariableProblem
from rbfmo.problems.variables.variation import Vector


@dataclass(frozen=True)
class Evaluation:
    solution: Solution[Vector]
    outputs: Mapping[str, float] = field(default_factory=dict)  # in the user's names and signs
    message: str = ""  # why it failed
    timed_out: bool = False
    seconds: float | None = None
    finished: str = ""
    number: int | None = None  # from 1; None for a row of the table that started the search

    @property
    def failed(self) -> bool:
        return self.solution.violation == FAILED

    @property
    def status(self) -> str:
        if self.failed:
            return "timeout" if self.timed_out else "failed"
        return "infeasible" if self.solution.violation > 0 else "ok"

    def ended(self, seconds: float) -> "Evaluation":
        now = datetime.now().astimezone().isoformat(" ", "seconds")
        return replace(self, seconds=round(seconds, 3), finished=now)

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "solution": list(vars(self.solution).values())}

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Evaluation":
        genome, objectives, *rest = data["solution"]
        return Evaluation(**{**data, "solution": Solution(tuple(genome), tuple(objectives), *rest)})


def failure(problem: VariableProblem, genome: Vector, message: str) -> Evaluation:
    return Evaluation(Solution(genome, (0.0,) * len(problem.objectives), FAILED), {}, message)


def in_process(problem: VariableProblem, genome: Vector) -> Evaluation:
    """Evaluate a problem of Python's. Its constraints are called g1, g2 and so on."""
    began = time.perf_counter()
    (solution,) = evaluate(problem, [genome])
    if solution.violation == FAILED:
        evaluation = failure(problem, genome, "an objective or a constraint was NaN or infinite")
    else:
        if not solution.constraints and not problem.evaluate_all.__module__.startswith("rbfmo."):
            # A plug-in's own `evaluate_all` gives only the sum, which is 0 wherever all are kept.
            # A step from -1 to 1 lets the models find where that ends.
            step = 1 + solution.violation if solution.violation > 0 else -1.0
            solution = replace(solution, constraints=[step])
        outputs = dict(zip(problem.objectives, solution.objectives, strict=True))
        outputs |= {constraint_name(problem, n): g for n, g in enumerate(solution.constraints)}
        evaluation = Evaluation(solution, outputs)
    return evaluation.ended(time.perf_counter() - began)


def constraint_name(problem: VariableProblem, index: int) -> str:
    return unused(f"g{index + 1}", [*problem.objectives, *problem.space.names])


def unused(name: str, taken: list[str]) -> str:
    """The user's names come first, so one of rbfmo's gives way with an underscore."""
    return unused(f"_{name}", taken) if name in taken else name
