"""`algorithm=surrogate`: each batch is chosen on models of the evaluations so far."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rbfmo.errors import LimitError, UserError
from rbfmo.evolution import budget
from rbfmo.evolution.engines.base import Workers
from rbfmo.evolution.epoch import Epoch, record
from rbfmo.evolution.island import Island
from rbfmo.evolution.problem import Solutions
from rbfmo.evolution.state import State
from rbfmo.problems.slow import modelled
from rbfmo.problems.slow.evaluation import Evaluation
from rbfmo.problems.slow.ledger import PROPOSALS
from rbfmo.problems.slow.modelled import Modelled
from rbfmo.problems.slow.search import SlowSearch

_DRAWS = 100  # more than enough to meet a point that works, or to give up


@dataclass(frozen=True)
class GuidedSearch(SlowSearch):
    """Its state has one island, which holds the best points. A generation is a batch."""

    def __post_init__(self) -> None:
        if not modelled.has_torch():
            raise UserError(
                "algorithm=surrogate needs PyTorch: run `pip install torch`, or choose "
                "algorithm=default"
            )
        if self.plan.generations is not None or self.plan.max_evaluations is None:
            raise UserError("search: the budget of algorithm=surrogate is search.max_evaluations")
        given = len(self.ledger.given)
        for what, count, most in (
            ("evaluations", given + self.plan.max_evaluations, modelled.MOST_EVALUATIONS),
            (
                "variables and options",
                modelled.coordinates(self.problem),
                modelled.MOST_COORDINATES,
            ),
        ):
            if count > most:
                raise LimitError(
                    f"algorithm=surrogate takes at most {most:,} {what}; got {count:,}. For more, "
                    "choose algorithm=default"
                )

    def _states(self, workers: Workers, state: State | None) -> Iterator[State]:
        began = time.perf_counter() - (state.seconds if state else 0.0)
        if state is None:
            with ThreadPoolExecutor(1) as meanwhile:
                meanwhile.submit(modelled.load)
                state = self._begin(workers)
            state = replace(state, seconds=time.perf_counter() - began)
        yield state
        if (left := (self.plan.max_evaluations or 0) - (opening := state.spent(0))) < 1:
            return
        known = [each for each in self.ledger.evaluations if (each.number or 0) <= opening]
        path = self.ledger.folder and self.ledger.folder / PROPOSALS
        model = Modelled(self.problem, known, left, self.plan.seed, path)
        archive, limit = self._archive(state.archive), self.plan.max_seconds or float("inf")
        done = 0
        while state.seconds < limit and (
            trials := self._batch(model, done, state.evaluations - opening)
        ):
            solutions = self._solutions(workers, [model.genome(trial.params) for trial in trials])
            for trial, solution in zip(trials, solutions, strict=True):
                if trial.pending:
                    model.study.tell(trial, model.outcome(self.ledger[solution.genome]))
            done += len(trials)
            if opening + done > state.evaluations:  # the checkpoint may have had this batch
                island = self._joined(state.islands[0], solutions, opening + done)
                arrivals = [(solution, "surrogate") for solution in solutions]
                epoch = Epoch(island, [record(island, state.reference)], [arrivals])
                state = self._after(state, archive, [epoch])
                state = replace(state, seconds=time.perf_counter() - began)
                yield state

    def _batch(self, model: Modelled, done: int, checkpointed: int) -> list[Any]:
        """The trials after the first `done`: those on record, and new ones once those have run."""
        size = min(self.batch, checkpointed - done) if done < checkpointed else self.batch

        def next_ones() -> list[Any]:
            own = [trial for trial in model.study.trials if trial.role != "given"]
            return own[done : done + size]

        if all(trial.pending for trial in next_ones()):
            model.study.ask(self.batch)
        return next_ones()

    def _begin(self, workers: Workers) -> State:
        """The points that set the reference are the first that the models learn from."""
        halves = self._probes(max(1, budget.probes(self.plan)))
        probes = self._solutions(workers, [genome for half in halves for genome in half])
        rng = np.random.default_rng(len(halves))
        for _ in range(_DRAWS):
            if not all(each.failed for each in self._first_known(probes)):
                break
            probes += self._solutions(workers, [self.problem.sample(rng)])
        known = self._first_known(probes)
        if all(each.failed for each in known):  # the space has fewer points than the first calls
            raise self._breakdown()
        spent = sum(each.number is not None for each in known)
        empty = Island((), rng.bit_generator.state, 0)
        solutions = [each.solution for each in known]
        return self._started([self._joined(empty, solutions, spent - len(probes))], probes)

    def _first_known(self, probes: Solutions) -> list[Evaluation]:
        return [e for e in self.ledger.evaluations if not e.number or e.solution in probes]

    def _joined(self, island: Island, solutions: Solutions, evaluations: int) -> Island:
        joined = island.joined(solutions, self.plan.specialities[0], island.rng())[0]
        return replace(joined, evaluations=evaluations)
