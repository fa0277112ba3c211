"""A problem that is declared in YAML alone."""

import json
import math
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import PositiveFloat

from rbfmo.config.parts import load_settings
from rbfmo.errors import UserError
from rbfmo.evolution.problem import Solution, violation_of
from rbfmo.problems.slow.evaluation import Evaluation, failure
from rbfmo.problems.slow.simulator.calls import Ending, call
from rbfmo.problems.slow.simulator.command import Command
from rbfmo.problems.variables.problem import VariableProblem
from rbfmo.problems.variables.space import Space
from rbfmo.problems.variables.variation import Vector


@dataclass(frozen=True)
class Limit:
    min: float | None = None
    max: float | None = None

    def excesses(self, value: float) -> list[float]:
        """Each as a share of its bound, so that limits in any units can be added up."""
        sides = ((-1, self.min), (1, self.max))
        return [
            side * (value - bound) / (abs(bound) or 1) for side, bound in sides if bound is not None
        ]


class Simulator(VariableProblem):
    def __init__(
        self,
        variables: dict[str, Any],
        objectives: dict[str, Literal["min", "max"]],
        constraints: dict[str, Any] | None = None,
        command: Any = None,
        function: str | None = None,
        timeout: PositiveFloat | None = None,
    ) -> None:
        self.space = Space(variables, "problem.variables")
        if not objectives:
            raise UserError("problem.objectives: name at least one, as in {mass: min}")
        self.objectives = list(objectives)
        self.negated = [name for name, direction in objectives.items() if direction == "max"]
        self._limits = {name: _limit(name, node) for name, node in (constraints or {}).items()}
        self.outputs = list(objectives | self._limits)
        if both := [name for name in self._limits if name in (*self.space.names, "recommended")]:
            raise UserError(f"problem.constraints.{both[0]}: an output needs a name of its own")
        if (command is None) == (function is None):
            raise UserError(
                "problem: a simulator needs one of problem.command and problem.function"
            )
        self._timeout, self._home, self._function = timeout, Path.cwd(), function
        self._search_path = os.pathsep.join(os.path.abspath(entry) for entry in (*sys.path, "."))
        if not function:
            self._command = Command(command, variables, self._home)
            if unnamed := self._command.unnamed:
                note = f"The command lacks {', '.join(unnamed)}, so it must read variables.json."
                self.notes = [note]

    def evaluate(self, design: Any) -> list[float]:
        raise UserError("a simulator is called by the search alone, and not by an operator")

    def run(self, genome: Vector, folder: Path) -> Evaluation:
        (design,) = self.space.designs(np.array([genome]))
        if self._function:
            script = str(Path(__file__).with_name("function.py"))
            words = [sys.executable, "-P", script, self._function, *self.outputs]
            search_path = self._search_path
        else:
            words, inherited = self._command.filled(design, folder), os.getenv("PYTHONPATH")
            folders = filter(None, [str(self._home) * self._command.runs_module, inherited])
            search_path = os.pathsep.join(folders)
        environment = {**os.environ, **({"PYTHONPATH": search_path} if search_path else {})}
        if environment.get("PYTHONSAFEPATH") == "rbfmo":  # `resume` set it, for its own workers
            del environment["PYTHONSAFEPATH"]
        ending = call(words, design, folder, self._timeout, environment)
        if ending.code != 0:
            evaluation = replace(
                failure(self, genome, ending.complaint), timed_out=ending.code is None
            )
        else:
            evaluation = self._read(genome, ending)
        return evaluation.ended(ending.seconds)

    def result(self, genome: Vector, outputs: Mapping[str, float]) -> Evaluation:
        objectives = tuple((self.signs * [outputs[name] for name in self.objectives]).tolist())
        limits = [e for name, limit in self._limits.items() for e in limit.excesses(outputs[name])]
        return Evaluation(Solution(genome, objectives, violation_of(limits), limits), outputs)

    def _read(self, genome: Vector, ending: Ending) -> Evaluation:
        """Other numbers that the program prints are kept too."""
        printed, line = None, ending.last_line
        with suppress(ValueError, RecursionError):
            printed = json.loads(line)
        if not isinstance(printed, dict):
            said = (
                f"is no whole JSON object: {line[:200]!r}"
                if line
                else f"is empty ({ending.complaint})"
            )
            return failure(self, genome, f"its last line of output {said}")
        numbers = {name: _number(value) for name, value in printed.items()}
        if bad := [name for name in self.outputs if not math.isfinite(numbers.get(name, math.nan))]:
            return failure(self, genome, f"no finite number for {bad[0]!r} in {line[:200]}")
        taken = {*self.outputs, *self.space.names, "recommended"}
        others = [n for n, value in numbers.items() if n not in taken and math.isfinite(value)]
        return self.result(genome, {name: numbers[name] for name in (*self.outputs, *others)})


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _limit(name: str, node: Any) -> Limit:
    limit = load_settings(Limit, node, key := f"problem.constraints.{name}")
    bounds = [bound for bound in (limit.min, limit.max) if bound is not None]
    if not bounds or bounds != sorted(set(bounds)):
        raise UserError(f"{key}: got {node!r}; allowed: min, max, or both with min below max")
    return limit
