"""Which kind of search a problem and its settings ask for."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rbfmo.data.table import FileFormat
from rbfmo.errors import UserError
from rbfmo.evolution.effort import divided
from rbfmo.evolution.operators import Speciality
from rbfmo.evolution.plan import Recipe
from rbfmo.problems.base import Problem
from rbfmo.problems.optimisation import Optimisation
from rbfmo.problems.slow.guided import GuidedSearch
from rbfmo.problems.slow.ledger import Ledger
from rbfmo.problems.slow.search import SlowSearch
from rbfmo.problems.slow.simulator.problem import Simulator
from rbfmo.problems.slow.start import read_start
from rbfmo.problems.variables.problem import VariableProblem

_LEAST_POPULATION, _POPULATIONS_PER_BUDGET = 8, 8


def optimisation(
    problem: Problem[Any],
    recipe: Recipe,
    folder: Path | None = None,
    form: FileFormat | None = None,
) -> Optimisation:
    """`form` is that of the table in `search.start`."""
    plan, settings = recipe.plan(problem.population, problem.generations), recipe.search
    usual = max(problem.front_size, *(speciality.population for speciality in plan.specialities))
    plan = replace(plan, front_size=plan.front_size or usual)
    if not isinstance(problem, VariableProblem):
        refuse_slow(recipe)
        return Optimisation(problem, plan)
    problem.check_names()
    if not (recipe.slow_setting or isinstance(problem, Simulator)):
        return Optimisation(problem, plan)
    ledger = Ledger(problem, folder)
    if settings.start and not ledger.evaluations:  # a resumed run has those rows already
        ledger.start_from(*read_start(Path(settings.start), form or FileFormat(), problem))
    if recipe.on_models:
        return GuidedSearch(problem, plan, ledger, settings.batch or 1)
    if ledger.given:  # or the islands would draw the very points of the run that they start from
        plan = replace(plan, stream=(len(ledger.given),))
    specialities = plan.specialities
    if isinstance(problem, Simulator) and plan.max_evaluations and not settings.population:
        # The usual population would spend a simulator's whole budget on random points.
        size = max(_LEAST_POPULATION, plan.max_evaluations // _POPULATIONS_PER_BUDGET)
        specialities = [_no_larger_than(size, each) for each in specialities]
    if settings.batch:
        specialities = _sharing(settings.batch, specialities)
    batch = sum(speciality.offspring for speciality in specialities)
    return SlowSearch(problem, replace(plan, specialities=specialities), ledger, batch)


def refuse_slow(recipe: Recipe) -> None:
    if setting := recipe.slow_setting:
        raise UserError(
            f"{setting}: needs a problem with declared variables, such as problem=simulator, "
            "problem=pymoo or an rbfmo.VariableProblem"
        )


def _no_larger_than(size: int, speciality: Speciality) -> Speciality:
    population, offspring = min(size, speciality.population), min(size, speciality.offspring)
    return replace(speciality, population=population, offspring=offspring)


def _sharing(batch: int, specialities: Sequence[Speciality]) -> list[Speciality]:
    if batch < len(specialities):
        raise UserError(f"search.batch: got {batch}; each of {len(specialities)} islands needs one")
    extras = divided(batch - len(specialities), [each.offspring for each in specialities])
    return [replace(s, offspring=1 + n) for s, n in zip(specialities, extras, strict=True)]
