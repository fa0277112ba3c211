"""The schema of a run's config, and the parts that are built from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from rbfmo.data.source import DataSource
from rbfmo.errors import UserError
from rbfmo.evolution.parts import build, load_settings, prepare
from rbfmo.evolution.plan import Node, Recipe
from rbfmo.evolution.problem import Problem
from rbfmo.evolution.search import Search
from rbfmo.evolution.vectors import as_problem


@dataclass(frozen=True, kw_only=True)
class Config(Recipe):
    problem: Node
    data: DataSource = field(default_factory=DataSource)
    engine: Node
    tracking: Node
    report: bool = True
    score: Literal["problem", "hypervolume"] = "problem"

    def build_search(self) -> Search:
        """Build the problem, which reads its data, and the plan."""
        target, arguments = self._problem_call()
        problem = as_problem(target(**arguments))
        return Search(problem, self.plan(problem))

    def _problem_call(self) -> tuple[Any, dict[str, Any]]:
        target, arguments = prepare(self.problem, "problem", {"data": self.data, "seed": self.seed})
        if "data" not in arguments and self.data != DataSource():
            key = next(
                key for key, value in vars(self.data).items() if value != vars(DataSource())[key]
            )
            raise UserError(
                f"data.{key}: this problem reads no table; add problem=regression or problem=rules"
            )
        return target, arguments


def load_config(settings: Mapping[str, Any]) -> Config:
    """Check all that can be checked without reading data or starting anything."""
    config = load_settings(Config, settings, "")
    config._problem_call()
    config.plan(Problem)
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
