"""The coordinator: epochs on an engine, migration between them, and the archive."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rbfmo.errors import UserError
from rbfmo.evolution.engines.base import Engine, Workers
from rbfmo.evolution.engines.serial import Serial
from rbfmo.evolution.island import FAILED, Island, found_island
from rbfmo.evolution.migration import Migration
from rbfmo.evolution.nsga2 import Epoch, Record, advance, record
from rbfmo.evolution.operators import Speciality
from rbfmo.evolution.outcome import Outcome
from rbfmo.evolution.problem import Front, Problem, Solution
from rbfmo.evolution.survival import non_dominated, reference_beyond

_MIN_ARCHIVE = 200
# A slow epoch is cut at about this length, so that progress shows and checkpoints are written.
# Where the cuts fall has no effect on the result.
_EPOCH_SECONDS = 5.0
_ISLAND_STREAM, _START_STREAM, _MIGRATION_STREAM = range(3)


@dataclass(frozen=True, kw_only=True)
class Plan:
    specialities: Sequence[Speciality]
    migration: Migration
    generations: int
    seed: int
    max_seconds: float | None = None
    same_start: bool = False


@dataclass(frozen=True, kw_only=True)
class State:
    """A search between two epochs: all that a checkpoint needs."""

    islands: tuple[Island, ...]
    reference: tuple[float, ...]
    archive: tuple[Solution[Any], ...] = ()
    history: tuple[tuple[Record, ...], ...] = ()  # [generation][island]
    discoveries: tuple[tuple[tuple[float, ...], ...], ...] = ()  # [generation]: new archive points
    migrations: int = 0
    seconds: float = 0.0

    @property
    def generation(self) -> int:
        return len(self.history) - 1

    @property
    def evaluations(self) -> int:
        return sum(island.evaluations for island in self.islands)


@dataclass(frozen=True)
class Search:
    """A problem and a plan. Engines send it to each worker once."""

    problem: Problem[Any]
    plan: Plan

    def evolve(self, workers: Workers, state: State | None = None) -> Iterator[State]:
        """Yield the state after each epoch. The caller logs, saves or stops."""
        began = time.perf_counter() - (state.seconds if state else 0.0)
        if state is None:
            state = replace(self._begin(workers), seconds=time.perf_counter() - began)
            yield state
        limit = self.plan.max_seconds or float("inf")
        interval = self.plan.migration.schedule.interval
        pace = _EPOCH_SECONDS  # seconds per generation; the first epoch measures it
        while state.generation < self.plan.generations and state.seconds < limit:
            tick = time.perf_counter()
            generations = min(
                self.plan.generations - state.generation,
                interval - state.generation % interval,
                max(1, int(min(_EPOCH_SECONDS, limit - state.seconds) / pace)),
            )
            state = self._epoch(workers, self._migrate(state), generations)
            pace = (time.perf_counter() - tick) / generations
            state = replace(state, seconds=time.perf_counter() - began)
            yield state

    def conclude(self, workers: Workers, state: State) -> Outcome:
        if not state.archive:
            raise UserError(
                "the search found nothing that keeps the constraints and has finite objectives; "
                "loosen the constraints, or raise search.generations"
            )
        return self.problem.conclude(
            Front(state.archive, state.reference),
            lambda function, tasks: workers(Search._call, [(function, task) for task in tasks]),
        )

    def run(self, engine: Engine) -> Outcome:
        """Search to the end with nothing watching."""
        with engine.open(self, len(self.plan.specialities)) as workers:
            for state in self.evolve(workers):  # noqa: B007  (only the last state is wanted)
                pass
            return self.conclude(workers, state)

    def fold_error(self, index: int) -> float:
        """Run the whole search inside one fold, and return its error on the fold's test rows."""
        outcome = Search(self.problem.fold(index), self.plan).run(Serial())
        return outcome.metrics["test_error"]

    def _begin(self, workers: Workers) -> State:
        islands = tuple(workers(Search._found, range(len(self.plan.specialities))))
        members = [member for island in islands for member in island.members]
        reference = self.problem.reference
        if reference is None:
            points = [member.objectives for member in members if member.violation < FAILED]
            reference = reference_beyond(np.array(points or [members[0].objectives]))
        records = tuple(record(i.members, i.evaluations, reference) for i in islands)
        return self._note(State(islands=islands, reference=tuple(reference)), records, members)

    def _migrate(self, state: State) -> State:
        if not self.plan.migration.due(state.history):
            return state
        rng = np.random.default_rng(self._seed(_MIGRATION_STREAM, state.generation))
        sizes = [speciality.population for speciality in self.plan.specialities]
        islands = self.plan.migration.exchange(state.islands, sizes, rng)
        return replace(state, islands=islands, migrations=state.migrations + 1)

    def _epoch(self, workers: Workers, state: State, generations: int) -> State:
        tasks = [
            (n, island, generations, state.reference) for n, island in enumerate(state.islands)
        ]
        epochs: list[Epoch] = workers(Search._advance, tasks)
        for step in range(generations):
            records = tuple(epoch.records[step] for epoch in epochs)
            newcomers = [solution for epoch in epochs for solution in epoch.newcomers[step]]
            state = self._note(state, records, newcomers)
        return replace(state, islands=tuple(epoch.island for epoch in epochs))

    def _note(
        self, state: State, records: tuple[Record, ...], newcomers: list[Solution[Any]]
    ) -> State:
        """Add one generation to the history and the archive."""
        limit = max(_MIN_ARCHIVE, self.plan.specialities[0].population)
        archive = non_dominated([*state.archive, *newcomers], limit)
        known = {solution.objectives for solution in state.archive}
        found = tuple(s.objectives for s in archive if s.objectives not in known)
        history, discoveries = (*state.history, records), (*state.discoveries, found)
        return replace(state, archive=archive, history=history, discoveries=discoveries)

    def _seed(self, stream: int, index: int) -> np.random.SeedSequence:
        return np.random.SeedSequence(self.plan.seed, spawn_key=(stream, index))

    # The three methods below run on the workers.

    def _found(self, index: int) -> Island:
        start = self._seed(_START_STREAM, 0 if self.plan.same_start else index)
        own = self._seed(_ISLAND_STREAM, index)
        return found_island(self.problem, self.plan.specialities[index], start, own)

    def _advance(self, task: tuple[int, Island, int, tuple[float, ...]]) -> Epoch:
        index, island, generations, reference = task
        return advance(self.problem, self.plan.specialities[index], island, generations, reference)

    def _call(self, call: tuple[Callable[[Any, Any], Any], Any]) -> Any:
        function, task = call
        return function(self.problem, task)
