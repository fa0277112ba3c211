"""The coordinator: epochs on an engine, migration between them, and the archive."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rbfmo.errors import UserError
from rbfmo.evolution.engines.base import Workers
from rbfmo.evolution.island import FAILED, Island, evaluate, initial_island
from rbfmo.evolution.migration import Migration
from rbfmo.evolution.nsga2 import Epoch, Record, advance, record
from rbfmo.evolution.operators import Speciality
from rbfmo.evolution.problem import SearchProblem, Solution
from rbfmo.evolution.survival import merit_order, non_dominated, reference_beyond

_MIN_ARCHIVE, _PROBES = 200, 32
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
    stream: tuple[int, ...] = ()  # sets apart searches that share a seed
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

    @property
    def front(self) -> tuple[Solution[Any], ...]:
        """The archive, by rising last objective."""
        if not self.archive:
            raise UserError(
                "the search found nothing that keeps the constraints and has finite objectives; "
                "loosen the constraints, or raise search.generations"
            )
        return self.archive


@dataclass(frozen=True)
class Search:
    """A problem and a plan. Engines send it to each worker once."""

    problem: SearchProblem[Any]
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

    def finish(self, workers: Workers) -> State:
        """Search to the end with nothing watching."""
        return deque(self.evolve(workers), maxlen=1).pop()

    def evaluated_again(self, state: State) -> State:
        """Return the state with the objectives that the problem gives now."""

        def again(solutions: Sequence[Solution[Any]]) -> list[Solution[Any]]:
            return evaluate(self.problem, [solution.genome for solution in solutions])

        islands = []
        for island in state.islands:
            members = again(island.members)
            order = merit_order(members, len(members), island.rng())
            islands.append(replace(island, members=tuple(members[i] for i in order)))
        archive = non_dominated(again(state.archive), len(state.archive))
        return replace(state, islands=tuple(islands), archive=archive)

    def _begin(self, workers: Workers) -> State:
        islands = tuple(workers(Search._initial, range(len(self.plan.specialities))))
        members = [member for island in islands for member in island.members]
        reference = self.problem.reference
        if reference is None:
            probes = [s for part in workers(Search._probe, range(2)) for s in part]
            counted = replace(islands[0], evaluations=islands[0].evaluations + len(probes))
            islands = (counted, *islands[1:])
            points = [s.objectives for s in probes if s.violation < FAILED]
            points = points or [m.objectives for m in members if m.violation < FAILED]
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
        epochs = list(workers(Search._advance, tasks))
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
        return np.random.SeedSequence(self.plan.seed, spawn_key=(*self.plan.stream, stream, index))

    # The methods below run on the workers.

    def _probe(self, half: int) -> list[Solution[Any]]:
        """Random genomes that no seed or variant changes, so that all runs share a reference."""
        rng = np.random.default_rng(half)
        return evaluate(self.problem, [self.problem.sample(rng) for _ in range(_PROBES // 2)])

    def _initial(self, index: int) -> Island:
        start = self._seed(_START_STREAM, 0 if self.plan.same_start else index)
        own = self._seed(_ISLAND_STREAM, index)
        return initial_island(self.problem, self.plan.specialities[index], start, own)

    def _advance(self, task: tuple[int, Island, int, tuple[float, ...]]) -> Epoch:
        index, island, generations, reference = task
        return advance(self.problem, self.plan.specialities[index], island, generations, reference)
