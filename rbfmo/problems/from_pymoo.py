"""pymoo's problems, with the variables that their `vtype` or `vars` declare."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from pymoo.core.problem import Problem as PymooProblem
from pymoo.core.variable import Binary, Choice, Integer, Real

from rbfmo.arrays import Array
from rbfmo.errors import UserError
from rbfmo.evolution.problem import Solution
from rbfmo.problems.base import Problem
from rbfmo.problems.true_fronts import true_front
from rbfmo.problems.variables.problem import VariableProblem
from rbfmo.problems.variables.space import Space, Variable
from rbfmo.problems.variables.variation import Vector

_EQUALITY_TOLERANCE = 1e-4  # pymoo's own
_ORDERINGS = {"TravelingSalesman", "FlowshopScheduling"}  # pymoo's, whose `vtype` says only int


class FromPymoo(VariableProblem):
    def __init__(self, pymoo: PymooProblem) -> None:
        self.pymoo = pymoo
        self.objectives = [f"f{n + 1}" for n in range(pymoo.n_obj)]

    @cached_property
    def space(self) -> Space:
        if hasattr(self.pymoo, "vars"):
            named = self.pymoo.vars.items()
            return Space({name: _named(name, kind) for name, kind in named}, "problem.vars")
        return Space(_columns(self.pymoo), "problem")

    @cached_property
    def as_array_problem(self) -> PymooProblem:
        """The user's own where that fits, since an operator may read more of it than its bounds."""
        plain = self.pymoo.has_bounds() and not hasattr(self.pymoo, "vars")
        return self.pymoo if plain else super().as_array_problem

    @cached_property
    def true_front(self) -> Array | None:  # type: ignore[override]
        return true_front(self.pymoo)

    def evaluate(self, genome: Vector) -> Sequence[float]:
        return self.evaluate_all([genome])[0].objectives

    def evaluate_all(self, genomes: Sequence[Vector]) -> list[Solution[Vector]]:
        vectors = np.array(genomes, float)
        if hasattr(self.pymoo, "vars"):
            X = np.array(self.space.designs(vectors), object)
        else:
            X = vectors.astype(self.dtype)
        F, G, H = self.pymoo.evaluate(X, return_values_of=["F", "G", "H"])
        excess = np.maximum(np.hstack([G, np.abs(H) - _EQUALITY_TOLERANCE]), 0).sum(axis=1)
        limits = np.hstack([G, H - _EQUALITY_TOLERANCE, -H - _EQUALITY_TOLERANCE]).tolist()
        return list(map(Solution, genomes, map(tuple, F.tolist()), excess.tolist(), limits))


class Catalogue(FromPymoo):
    """A problem of pymoo's catalogue. Other settings, such as `n_var`, go to its constructor."""

    def __init__(self, name: str = "zdt1", **settings: Any) -> None:
        from pymoo.problems import get_problem

        try:
            problem = get_problem(name, **settings)
        except Exception as error:  # pymoo raises a bare Exception for an unknown name
            raise UserError(
                f"problem.name: pymoo cannot make {name!r} ({error}); allowed: the names in "
                "pymoo's catalogue, such as zdt1, dtlz2, wfg1, bnh or rastrigin"
            ) from None
        super().__init__(problem)


def as_problem(built: Any, key: str = "problem._target_") -> Problem[Any]:
    if isinstance(built, PymooProblem):
        return FromPymoo(built)
    names = getattr(built, "objectives", None)
    if not isinstance(built, Problem) or isinstance(names, str | int) or not names:
        raise UserError(
            f"{key}: allowed: a pymoo Problem, or an rbfmo.Problem that lists its `objectives`"
        )
    return built


def _columns(problem: PymooProblem) -> dict[str, Variable]:
    if problem.n_var < 1:
        raise UserError("problem: a pymoo problem needs n_var, or its variables in vars")
    kind, names = _kind(problem), [f"x{n + 1}" for n in range(problem.n_var)]
    if kind == "permutation":
        return {"x": Variable(permutation=problem.n_var)}
    if kind == "binary":
        return {"x": Variable(binary=True, size=problem.n_var)}
    for side in ("xl", "xu"):
        if (bounds := getattr(problem, side)) is None or np.shape(bounds) != (problem.n_var,):
            found = "missing" if bounds is None else f"of shape {np.shape(bounds)}"
            raise UserError(
                f"problem.{side}: is {found}; each of {len(names)} variables needs bounds"
            )
    return {
        name: _bounded(f"problem.{name}", kind == "integer", low, high)
        for name, low, high in zip(names, problem.xl, problem.xu, strict=True)
    }


def _kind(problem: PymooProblem) -> str:
    own = {base.__name__ for base in type(problem).__mro__ if base.__module__.startswith("pymoo.")}
    if own & _ORDERINGS or str(problem.vtype) == "permutation":
        return "permutation"
    try:
        return {"f": "real", "i": "integer", "u": "integer", "b": "binary"}[
            np.dtype(problem.vtype).kind
        ]
    except (KeyError, TypeError):
        raise UserError(
            f"problem.vtype: got {problem.vtype!r}; allowed: float, int, bool or permutation. "
            "For other genomes, extend rbfmo.Problem"
        ) from None


def _named(name: str, variable: Any) -> Variable:
    key = f"problem.vars.{name}"
    if isinstance(variable, Real | Integer):
        return _bounded(key, isinstance(variable, Integer), *variable.bounds)
    if isinstance(variable, Binary):
        return Variable(binary=True)
    if isinstance(variable, Choice) and variable.options is not None and len(variable.options):
        return Variable(choice=list(variable.options))
    raise UserError(f"{key}: allowed: pymoo's Real, Integer, Binary, or a Choice with options")


def _bounded(key: str, whole: bool, low: Any, high: Any) -> Variable:
    if low is None or high is None or not np.isfinite([low, high]).all():
        raise UserError(f"{key}: needs two finite bounds; got {low} and {high}")
    if whole and low <= high and np.ceil(low) > high:
        raise UserError(f"{key}: no whole number lies between its bounds, {low:g} and {high:g}")
    if whole:
        return Variable(integer=(int(np.ceil(low)), int(np.floor(high))))
    return Variable(real=(float(low), float(high)))
