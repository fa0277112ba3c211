"""The schema of a run's config, and the parts that are built from it."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from rbfmo.config.parts import Node, build, load_settings, locate, prepare
from rbfmo.data.dataset import Dataset
from rbfmo.data.source import DataSource
from rbfmo.data.table import FileFormat
from rbfmo.errors import UserError
from rbfmo.evolution.plan import Recipe
from rbfmo.learning.family import GIVEN, Family
from rbfmo.learning.protocol import Learning, learning
from rbfmo.problems.base import Problem
from rbfmo.problems.from_pymoo import FromPymoo, as_problem
from rbfmo.problems.optimisation import Optimisation
from rbfmo.problems.searches import optimisation, refuse_slow

Experiment = Learning | Optimisation


@dataclass(frozen=True)
class _Extras:
    """Settings of any problem without models, unless its class has a parameter of that name."""

    reference: list[float] | None = None  # for hypervolume
    vtype: Literal["float", "int", "bool", "permutation"] | None = None  # of a pymoo problem


_EXTRAS = set(_Extras.__annotations__)


@dataclass(frozen=True, kw_only=True)
class Config(Recipe):
    problem: Node
    data: DataSource = field(default_factory=DataSource)
    engine: Node
    tracking: Node
    report: bool = True
    score: Literal["problem", "hypervolume"] = "problem"

    def experiment(self, folder: Path | None = None) -> Experiment:
        """Build the problem, which reads its data, and the plan. Dear results go in `folder`."""
        kind, arguments = self._problem_call()
        if _is_family(kind):
            refuse_slow(self)

            def check(sample: Dataset) -> None:
                kind(**{**arguments, "schema": sample.schema, "rows": sample.train, "seed": 0})

            dataset = kind.own_data() if kind.own_data else self.data.load(kind.target, check)
            return learning(kind, arguments, dataset, self, self.data.folds)
        problem = as_problem(kind(**arguments))
        given = {k: v for k, v in self.problem.items() if k in _EXTRAS and k not in arguments}
        extras = load_settings(_Extras, given, "problem")
        if extras.reference:
            if len(extras.reference) != len(problem.objectives):
                raise UserError(
                    f"problem.reference: needs a number for each of {', '.join(problem.objectives)}"
                )
            problem.reference = (extras.reference * problem.signs).tolist()
        if extras.vtype:
            if not isinstance(problem, FromPymoo) or hasattr(problem.pymoo, "vars"):
                raise UserError("problem.vtype: allowed only for a pymoo problem without vars")
            problem.pymoo.vtype = extras.vtype
        return optimisation(problem, self, folder, self.data)

    def _problem_call(self) -> tuple[Any, dict[str, Any]]:
        kind = locate(self.problem, "problem")
        offered = GIVEN if _is_family(kind) else {"data": self.data, "seed": self.seed}
        extras = set() if _is_family(kind) else _EXTRAS - set(inspect.signature(kind).parameters)
        node = {key: value for key, value in self.problem.items() if key not in extras}
        arguments = prepare(node, "problem", offered)[1]
        reads_table = not kind.own_data if _is_family(kind) else "data" in arguments
        used = vars(FileFormat()) if self.search.start else {}
        for key, value in () if reads_table else vars(self.data).items():
            if key not in used and value != vars(DataSource())[key]:
                raise UserError(
                    f"data.{key}: this problem reads no table; add problem=regression, "
                    "classification, rules or scorecard"
                )
        return kind, arguments


def _is_family(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Family)


def load_config(settings: Mapping[str, Any]) -> Config:
    """Check all that can be checked without reading data or starting anything."""
    config = load_settings(Config, settings, "")
    config._problem_call()
    config.plan(Problem.population, Problem.generations)
    build(config.engine, "engine")
    build(config.tracking, "tracking")
    return config


def flatten(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return `{"search.population": 100, ...}`, without the settings that are null."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        if isinstance(value, Mapping):
            flat |= flatten(value, f"{prefix}{name}.")
        elif value is not None:
            flat[f"{prefix}{name}"] = value
    return flat
