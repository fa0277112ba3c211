"""`rbfmo.optimize`: the command's search, without YAML, files or tracking."""

from __future__ import annotations

import secrets
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import joblib

from rbfmo.config.composition.compose import compose
from rbfmo.config.parts import load_settings, unknown
from rbfmo.errors import UserError
from rbfmo.evolution.engines.processes import Processes
from rbfmo.evolution.operators import resample
from rbfmo.evolution.plan import Recipe
from rbfmo.paths import CONF
from rbfmo.problems.base import front_table
from rbfmo.problems.from_pymoo import as_problem
from rbfmo.problems.searches import optimisation
from rbfmo.problems.variables.problem import VariableProblem

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Result:
    front: pd.DataFrame  # as front.csv
    evaluations: int
    genomes: list[Any]  # one per row

    @property
    def recommended(self) -> pd.Series:
        """The knee's row."""
        return self.front.loc[self.front["recommended"].idxmax()].drop("recommended")


def optimize(
    problem: Any,
    *,
    evaluations: int | None = None,
    seed: int | None = 0,
    algorithm: str = "default",
    front_size: int | None = None,
    population: int | None = None,
    batch: int | None = None,
    n_jobs: int | None = None,
    crossovers: Sequence[Callable[..., Any]] = (),
    mutations: Sequence[Callable[..., Any]] = (),
) -> Result:
    """Search for the front of a pymoo `Problem` or an `rbfmo.Problem`.

    A problem that declares no variables needs `crossovers` or `mutations` for its genomes.
    `evaluations` is 20,000 by default, and 100 for `algorithm="surrogate"`. With `seed=None`, each
    call differs.
    """
    problem = as_problem(problem, "problem")
    if algorithm not in (options := sorted(f.stem for f in (CONF / "algorithm").glob("*.yaml"))):
        raise unknown(f"algorithm: got {algorithm!r}", algorithm, options)
    if callable(crossovers) or callable(mutations):
        raise UserError("crossovers, mutations: allowed: lists of functions")
    settings = compose("problem=pymoo", f"algorithm={algorithm}")
    if evaluations is None:
        evaluations = settings["search"]["max_evaluations"] or 20_000
    budget = {"max_evaluations": evaluations, "front_size": front_size, "population": population}
    budget |= {"batch": batch}
    settings |= {"seed": secrets.randbits(32) if seed is None else seed, "search": budget}
    if not (crossovers or mutations or isinstance(problem, VariableProblem)):
        warnings.warn(
            "the problem declares no variables and has no operators, so this is a random search; "
            "pass mutations= or crossovers=, or extend rbfmo.VariableProblem",
            stacklevel=2,
        )
        mutations = [resample]
    if crossovers or mutations:
        settings |= _one_island(crossovers, mutations)
    try:
        recipe = load_settings(Recipe, {f.name: settings[f.name] for f in fields(Recipe)}, "")
        search = optimisation(problem, recipe)
        with Processes(joblib.effective_n_jobs(n_jobs)).open(search, search.width) as workers:
            state = search.finish(workers)
        front = search.front(state)
    except UserError as error:  # in this function's own words
        text = str(error).replace("search.generations or ", "").replace("search.max_", "")
        raise UserError(text.replace("search.", "")) from None
    return Result(front_table(problem, front), state.evaluations, [s.genome for s in front])


def _one_island(crossovers: Sequence[Any], mutations: Sequence[Any]) -> dict[str, Any]:
    given = {"crossovers": crossovers, "mutations": mutations}
    named = {role: {f"{role}[{n}]": o for n, o in enumerate(ops)} for role, ops in given.items()}
    island = {
        **{role: list(operators) for role, operators in named.items()},
        "algorithm": "hypervolume",
        "adaptive": True,
        "crossover_probability": 0.9,
        "mutation_probability": 0.9,
    }
    return {"operators": named["crossovers"] | named["mutations"], "islands": {"main": island}}
