"""An experiment whose result is the front of one search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from rbfmo.evolution.engines.base import Workers
from rbfmo.evolution.problem import Solutions
from rbfmo.evolution.search import Search
from rbfmo.evolution.state import State
from rbfmo.problems.base import Front, Problem
from rbfmo.reporting.outcome import Outcome, Page


@dataclass(frozen=True)
class Optimisation(Search):
    problem: Problem[Any]

    @property
    def notes(self) -> Sequence[str]:
        return self.problem.notes

    @property
    def fingerprint(self) -> str:
        return self.problem.fingerprint

    @property
    def width(self) -> int:
        """How many workers can be kept busy."""
        return len(self.plan.specialities)

    def conclude(self, workers: Workers, state: State) -> Outcome:
        def parallel(function: Callable[[Any, Any], Any], tasks: Sequence[Any]) -> list[Any]:
            return list(workers(Optimisation._call, [(function, task) for task in tasks]))

        return self.problem.conclude(Front(self.front(state), state.reference), parallel)

    def report(self, outcome: Outcome) -> Page:
        names, signs = self.problem.objectives, self.problem.signs
        aims = [
            f"{'low' if sign > 0 else 'high'} {name}"
            for name, sign in zip(names, signs, strict=True)
        ]
        lead, figures = [], [outcome.metrics.get(f"recommended_{name}") for name in names]
        if len(names) > 1:
            lead.append(
                f"The search found {len(outcome.table):,} best trade-offs: each gains in one "
                "objective only by losing in another."
            )
        if None not in figures:
            chosen = _listed(
                [f"{name} = {figure:.4g}" for name, figure in zip(names, figures, strict=True)]
            )
            which = (
                "The recommended one, at the knee of the front," if lead else "The best solution"
            )
            lead.append(f"{which} has {chosen}.")
        sections = [*self.problem.report(outcome), *outcome.highlights]
        return Page(f"Searching for {_listed(aims)}", lead, sections)

    def _candidates(self, state: State) -> Solutions:
        if all(each.algorithm.ends_with_population for each in self.plan.specialities):
            return [member for island in state.islands for member in island.members]
        return state.archive

    def _call(self, call: tuple[Callable[[Any, Any], Any], Any]) -> Any:
        function, task = call
        return function(self.problem, task)


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
