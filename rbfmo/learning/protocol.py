"""The one way to learn from a table: search on all rows and in folds, measure, and choose."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rbfmo.data.dataset import Dataset
from rbfmo.evolution.engines.base import Engine, Workers
from rbfmo.evolution.plan import Recipe
from rbfmo.evolution.problem import Solution
from rbfmo.evolution.search import Search
from rbfmo.evolution.state import State
from rbfmo.learning import report
from rbfmo.learning.candidates import (
    Candidate,
    Front,
    fitted,
    measured,
    shortlist,
    size_name,
    undominated,
)
from rbfmo.learning.conclusion import Check, Conclusion, Learned
from rbfmo.learning.family import Family
from rbfmo.learning.folds import FoldPlan, full_search, search_fold, short_search
from rbfmo.learning.forms import best_form
from rbfmo.learning.lessons import lesson
from rbfmo.learning.made_up import Lesson
from rbfmo.learning.repeats import observations
from rbfmo.learning.splits import Split, split
from rbfmo.reporting.outcome import Outcome, Page


def learning(
    kind: type[Family[Any]],
    settings: Mapping[str, Any],
    dataset: Dataset,
    recipe: Recipe,
    folds: int = 0,
) -> "Learning":
    """Set a family to work on a dataset. `folds` above 0 asks for that many, with full searches."""
    rows = observations(dataset.schema, dataset.train)
    if (copies := len(dataset.train) - len(rows)) > 0:
        note = f"{copies:,} rows are copies of others. A row and its copies are learned as one."
        dataset = replace(dataset, notes=[*dataset.notes, note])
    family = kind(**{**settings, "schema": dataset.schema, "rows": rows, "seed": recipe.seed})
    plan = recipe.plan(family.population, family.generations)
    splits = []
    if dataset.validation is None:
        stratified = kind.target == "classification"
        splits = split(rows, stratified=stratified, folds=folds, seed=recipe.seed)
    return Learning(best_form(family, plan, splits), plan, dataset, splits, full_folds=bool(folds))


@dataclass(frozen=True)
class Learning(Search):
    """The search on all rows. After it come `validate` and `conclude`."""

    problem: Family[Any]
    dataset: Dataset
    splits: Sequence[Split]
    full_folds: bool

    @property
    def notes(self) -> Sequence[str]:
        return self.dataset.notes

    @property
    def fingerprint(self) -> str:
        return self.dataset.fingerprint

    @property
    def width(self) -> int:
        """How many workers can be kept busy."""
        return max(len(self.plan.specialities), len(self.splits))

    def run(self, engine: Engine) -> Outcome:
        """Do everything, with nothing watching."""
        with engine.open(self, self.width) as workers:
            state = self.finish(workers)
            return self.conclude(workers, state, list(self.validate(workers, state)))

    def validate(
        self, workers: Workers, final: State, done: int = 0, *, hurried: bool = False
    ) -> Iterator[Front]:
        """Search in each fold after the first `done`. In a hurry, a search is only its start."""
        if not (left := range(done, len(self.splits))):
            return iter(())
        plan = full_search(self.plan)
        if hurried or not self.full_folds:
            most = 0 if hurried else min(final.generation, self.problem.generations)
            plan = short_search(self.plan, self.front(final), most, len(self.splits))
        return workers(Learning._search_fold, [(index, plan) for index in left])

    def conclude(self, workers: Workers, state: State, folds: Sequence[Front]) -> Outcome:
        found = undominated(workers(Learning._fit, shortlist(self.front(state))))
        front, rows = self._taught(workers, found, folds), self.problem.rows
        checks = [
            Check(rows[train], own, rows[held])
            for (train, held), own in zip(self.splits, folds, strict=True)
        ]
        method = "held-out rows" if rows.times is None else "later rows"
        method += f", in {len(checks)} folds" * (len(checks) > 1)
        if self.dataset.validation is not None:
            checks = [Check(rows, front, self.dataset.validation)]
            method = "other points"
        conclusion = Conclusion(self.problem, self.dataset, front, checks)
        return conclusion.outcome(method, full_folds=self.full_folds)

    def report(self, outcome: Outcome) -> Page:
        assert isinstance(outcome, Learned)
        model = outcome.verdict.model
        own = self.problem.report(model, self.dataset.train)
        return report.page(outcome, self.dataset, size_name(self.problem, model), own)

    def _taught(self, workers: Workers, front: Front, folds: Sequence[Front]) -> Front:
        """The final models learn from the folds'. Those are what is measured, and they stay."""
        family = self.problem
        if not (pupils := [c for c in reversed(front) if family.can_learn(c.model)]):
            return front
        # Folds of earlier times would teach what has since changed.
        teachers = [front, *(folds if family.rows.times is None else ())]
        shared = lesson(family.rows, teachers, family.seed)
        taught = workers(Learning._teach, [(pupil, shared) for pupil in pupils])
        return undominated([*(c for c in front if c not in pupils), *taught])

    # The methods below run on the workers.

    def _search_fold(self, task: tuple[int, FoldPlan]) -> Front:
        index, plan = task
        rows = self.problem.rows[self.splits[index].train]
        return search_fold(replace(self.problem, rows=rows), plan, index)

    def _fit(self, solution: Solution[Any]) -> Candidate:
        return fitted(self.problem, solution)

    def _teach(self, task: tuple[Candidate, Lesson]) -> Candidate:
        model = self.problem.taught(task[0].model, task[1])
        return replace(measured(self.problem, model, is_baseline=False), taught=True)
