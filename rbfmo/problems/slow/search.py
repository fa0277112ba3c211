"""The islands evolve in the coordinator, and the workers do nothing but evaluate."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from rbfmo.errors import UserError
from rbfmo.evolution.engines.base import Workers
from rbfmo.evolution.epoch import Epoch, Turn, advance
from rbfmo.evolution.island import Island
from rbfmo.evolution.operators import Speciality
from rbfmo.evolution.problem import Solution, Solutions
from rbfmo.evolution.state import State
from rbfmo.problems.optimisation import Optimisation
from rbfmo.problems.slow import report
from rbfmo.problems.slow.evaluation import Evaluation, in_process
from rbfmo.problems.slow.ledger import Ledger
from rbfmo.problems.slow.simulator.calls import end_running_calls
from rbfmo.problems.slow.simulator.problem import Simulator
from rbfmo.problems.variables.problem import VariableProblem
from rbfmo.problems.variables.variation import Vector
from rbfmo.reporting.outcome import Outcome, Section

_FIRST_CALLS = 10  # if these all fail, the problem is broken


@dataclass(frozen=True)
class SlowSearch(Optimisation):
    problem: VariableProblem
    ledger: Ledger
    batch: int

    @property
    def notes(self) -> Sequence[str]:
        return [*self.problem.notes, *self.ledger.notes]

    @property
    def width(self) -> int:
        return self.batch

    @property
    def only_waits(self) -> bool:
        return isinstance(self.problem, Simulator)

    def evolve(self, workers: Workers, state: State | None = None) -> Iterator[State]:
        if self._is_broken():  # it stopped the run, and has been mended or will do so again
            self.ledger.forget_calls()
            state = None
        for evaluation in self.ledger.evaluations:
            self._check_constraints(evaluation)
        self.ledger.open()
        yield from self._states(workers, state)
        self.ledger.show()

    def front(self, state: State) -> Solutions:
        if self.ledger.made and not self.ledger.has_worked:
            raise self._breakdown()
        if all(each.status != "ok" for each in self.ledger.evaluations):
            raise UserError(
                f"none of {len(self.ledger.evaluations)} evaluations keeps the constraints; raise "
                "search.max_evaluations, or loosen them in a new run with this one as search.start"
            )
        return super().front(state)

    def conclude(self, workers: Workers, state: State) -> Outcome:
        outcome = super().conclude(workers, state)
        table, front = outcome.table, [self.ledger[each.genome] for each in self.front(state)]
        if isinstance(self.problem, Simulator):
            others = pd.DataFrame([each.outputs for each in front])
            others = others.drop(columns=self.problem.objectives)
            others[self.ledger.column("evaluation")] = pd.array([e.number for e in front], "Int64")
            table = pd.concat([table.iloc[:, :-1], others, table.iloc[:, -1:]], axis=1)
        counts = report.counts(self.ledger)
        return replace(
            outcome,
            table=table,
            highlights=[*outcome.highlights, report.summary(self.ledger)],
            metrics={**outcome.metrics, **{f"evaluations_{k}": n for k, n in counts.items()}},
        )

    def evaluation_sections(self, state: State) -> list[Section]:
        return report.sections(self.problem, self.ledger, state.reference)

    def _states(self, workers: Workers, state: State | None) -> Iterator[State]:
        return super().evolve(workers, state)

    def _candidates(self, state: State) -> Solutions:
        return [each.solution for each in self.ledger.evaluations]

    def _first(
        self, workers: Workers, size: int | None, probes: list[list[Any]]
    ) -> tuple[list[Island], Solutions]:
        evaluator = partial(self._solutions, workers)
        probed = evaluator([genome for half in probes for genome in half])
        islands = [self._initial((n, size), evaluator) for n in range(len(self.plan.specialities))]
        free = sum(self.ledger[probe.genome].number is None for probe in probed)
        islands[0] = replace(islands[0], evaluations=islands[0].evaluations - free)
        return list(map(self._with_given, islands, self.plan.specialities)), probed

    def _with_given(self, island: Island, speciality: Speciality) -> Island:
        arrivals = [e.solution for e in self.ledger.given if e.solution not in island.members]
        return island.joined(arrivals, speciality, island.rng())[0]

    def _epochs(
        self, workers: Workers, state: State, generations: int, offspring: Sequence[int]
    ) -> list[Epoch]:
        turns = list(map(Turn, self.plan.specialities, state.islands, offspring))
        evaluator = partial(self._solutions, workers)
        return advance(self.problem, turns, generations, state.reference, evaluator)

    def _solutions(self, workers: Workers, genomes: Sequence[Vector]) -> list[Solution[Vector]]:
        """Evaluate what is not known yet. Until something has worked, only a few at a time."""
        while tasks := self.ledger.unknown(genomes):
            if not self.ledger.has_worked:
                tasks = tasks[: self._patience - len(self.ledger.made)]
            try:
                with closing(workers.as_finished(SlowSearch._evaluation, tasks)) as results:
                    for position, evaluation in results:
                        self.ledger.record(tasks[position][0], evaluation)
                        self._check_constraints(evaluation)
            finally:
                end_running_calls()
            if self._is_broken():
                raise self._breakdown()
        return [self.ledger[genome].solution for genome in genomes]

    def _check_constraints(self, new: Evaluation) -> None:
        counts = [len(e.solution.constraints) for e in (self.ledger.first_result or new, new)]
        if not new.failed and counts[0] != counts[1]:
            raise UserError(
                f"the evaluations have {counts[0]} and {counts[1]} constraints; each needs all of "
                "them. In search.start they are g1, g2 and so on, as in a run's evaluations.csv"
            )

    @property
    def _patience(self) -> int:
        """A given point that works earns more calls, in which the search can close in on it."""
        calls = _FIRST_CALLS * (1 + any(not each.failed for each in self.ledger.given))
        return min(calls, self.plan.max_evaluations or calls)

    def _is_broken(self) -> bool:
        return not self.ledger.has_worked and len(self.ledger.made) >= self._patience

    def _breakdown(self) -> UserError:
        made = self.ledger.made
        text = f"the first {len(made)} evaluations all failed. The first: {made[0].message}"
        if self.only_waits:
            text += (
                f". See {self.ledger.call_folder(1)}. Mend the program and resume, or mend the "
                "config and start a new run"
            )
        return UserError(text)

    def _evaluation(self, task: tuple[int, Vector]) -> Evaluation:
        """Runs on a worker."""
        number, genome = task
        if isinstance(self.problem, Simulator):
            return self.problem.run(genome, self.ledger.call_folder(number))
        return in_process(self.problem, genome)
