"""The coordinator: epochs on an engine, migration between them, and the archive."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from rbfmo.errors import UserError
from rbfmo.evolution import budget
from rbfmo.evolution.archive import Archive, front_of
from rbfmo.evolution.engines.base import Workers
from rbfmo.evolution.epoch import Epoch, Turn, advance, record
from rbfmo.evolution.indicators import reference_beyond
from rbfmo.evolution.island import Evaluator, Island, evaluate, initial_island
from rbfmo.evolution.problem import FAILED, SearchProblem, Solution, Solutions, points_of
from rbfmo.evolution.state import Discovery, Plan, State

_MIN_ARCHIVE = 400
# A slow epoch is cut at about this length, so that progress shows and checkpoints are written.
# Where the cuts fall has no effect on the result.
_EPOCH_SECONDS = 5.0
_ISLAND_STREAM, _START_STREAM, _MIGRATION_STREAM = range(3)
_front_of = lru_cache(1)(front_of)  # a run's table, summary and report all ask for it


@dataclass(frozen=True)
class Search:
    """A problem and a plan. Engines send it to each worker once."""

    problem: SearchProblem[Any]
    plan: Plan

    def __post_init__(self) -> None:
        for speciality in self.plan.specialities:
            if len(self.problem.objectives) < (least := speciality.algorithm.least_objectives):
                name = type(speciality.algorithm).__name__
                raise UserError(f"algorithm: {name} needs at least {least} objectives")
            for _, operator in (*speciality.crossovers, *speciality.mutations):
                self.problem.adapted(operator)  # so that it refuses one before any work

    @property
    def only_waits(self) -> bool:
        """Whether a worker does nothing but wait for another program."""
        return False

    def evolve(self, workers: Workers, state: State | None = None) -> Iterator[State]:
        """Yield the state after each epoch. The caller logs, saves or stops."""
        began = time.perf_counter() - (state.seconds if state else 0.0)
        if state is None:
            state = replace(self._begin(workers), seconds=time.perf_counter() - began)
            yield state
        limit = self.plan.max_seconds or float("inf")
        archive = self._archive(state.archive)
        pace = _EPOCH_SECONDS  # seconds per generation; the first epoch measures it
        while not budget.is_spent(self.plan, state) and state.seconds < limit:
            tick = time.perf_counter()
            most, offspring = budget.next_epoch(self.plan, state)
            generations = min(most, max(1, int(min(_EPOCH_SECONDS, limit - state.seconds) / pace)))
            state = self._migrate(state)
            state = self._after(
                state, archive, self._epochs(workers, state, generations, offspring)
            )
            pace = (time.perf_counter() - tick) / generations
            state = replace(state, seconds=time.perf_counter() - began)
            yield state

    def finish(self, workers: Workers) -> State:
        """Search to the end with nothing watching."""
        return deque(self.evolve(workers), maxlen=1).pop()

    def front(self, state: State) -> Solutions:
        """The result, by rising last objective."""
        if not (front := _front_of(tuple(self._candidates(state)), self.plan.front_size)):
            if all(m.violation == FAILED for island in state.islands for m in island.members):
                raise UserError(
                    "every evaluation failed: an objective or a constraint was NaN or infinite, "
                    "or was never set"
                )
            raise UserError(
                "the search found nothing that keeps the constraints; loosen them, or raise "
                "search.generations or search.max_evaluations"
            )
        return front

    def evaluated_again(self, state: State) -> State:
        """Return the state with the objectives that the problem gives now."""

        def again(solutions: Solutions) -> Solutions:
            return evaluate(self.problem, [solution.genome for solution in solutions])

        islands = tuple(
            replace(island, members=()).joined(again(island.members), speciality, island.rng())[0]
            for island, speciality in zip(state.islands, self.plan.specialities, strict=True)
        )
        return replace(state, islands=islands, archive=front_of(again(state.archive)))

    def _candidates(self, state: State) -> Solutions:
        return state.archive

    def _archive(self, solutions: Solutions) -> Archive:
        return Archive(solutions, max(_MIN_ARCHIVE, 2 * (self.plan.front_size or 0)))

    def _begin(self, workers: Workers) -> State:
        count = budget.probes(self.plan) if self.problem.reference is None else 0
        size = budget.start_size(self.plan, count)
        return self._started(*self._first(workers, size, self._probes(count)))

    def _started(self, islands: list[Island], probes: Solutions) -> State:
        islands[0] = replace(islands[0], evaluations=islands[0].evaluations + len(probes))
        reference = self._reference(probes, islands[0].members)
        found = [(s, n, "") for n, island in enumerate(islands) for s in island.members]
        archive = self._archive(())
        discoveries = _noted(archive, [*found, *((probe, 0, "") for probe in probes)])
        return State(
            islands=tuple(islands),
            reference=reference,
            archive=tuple(archive.solutions),
            history=(tuple(record(island, reference) for island in islands),),
            discoveries=(discoveries,),
        )

    def _probes(self, count: int) -> list[list[Any]]:
        """Random genomes that no seed or variant changes, so that all runs share a reference."""
        halves = zip(map(np.random.default_rng, (0, 1)), (count // 2, -(-count // 2)), strict=True)
        return [[self.problem.sample(rng) for _ in range(size)] for rng, size in halves if size]

    def _first(
        self, workers: Workers, size: int | None, probes: list[list[Any]]
    ) -> tuple[list[Island], Solutions]:
        starts = [(n, size) for n in range(len(self.plan.specialities))]
        islands = list(workers(Search._initial, starts))
        return islands, [each for half in workers(Search._evaluate, probes) for each in half]

    def _reference(self, probes: Solutions, members: Solutions) -> tuple[float, ...]:
        if self.problem.reference is not None:
            return tuple(self.problem.reference)
        sound = ([s for s in group if s.violation < FAILED] for group in (probes, members))
        return reference_beyond(points_of(next(filter(None, sound), members)))

    def _migrate(self, state: State) -> State:
        if not self.plan.migration.due(state.history):
            return state
        rng = np.random.default_rng(self._seed(_MIGRATION_STREAM, state.generation))
        islands = self.plan.migration.exchange(state.islands, self.plan.specialities, rng)
        return replace(state, islands=islands, migrations=state.migrations + 1)

    def _epochs(
        self, workers: Workers, state: State, generations: int, offspring: Sequence[int]
    ) -> list[Epoch]:
        tasks = [
            (n, island, offspring[n], generations, state.reference)
            for n, island in enumerate(state.islands)
        ]
        return list(workers(Search._advance, tasks))

    def _after(self, state: State, archive: Archive, epochs: Sequence[Epoch]) -> State:
        newcomers = (
            [(s, n, maker) for n, arrived in enumerate(step) for s, maker in arrived]
            for step in zip(*(epoch.newcomers for epoch in epochs), strict=True)
        )
        discoveries = [_noted(archive, found) for found in newcomers]
        return replace(
            state,
            islands=tuple(epoch.island for epoch in epochs),
            archive=tuple(archive.solutions),
            history=(*state.history, *zip(*(epoch.records for epoch in epochs), strict=True)),
            discoveries=(*state.discoveries, *discoveries),
        )

    def _seed(self, stream: int, index: int) -> np.random.SeedSequence:
        return np.random.SeedSequence(self.plan.seed, spawn_key=(*self.plan.stream, stream, index))

    # The methods below run on the workers.

    def _evaluate(self, genomes: Sequence[Any]) -> list[Solution[Any]]:
        return evaluate(self.problem, genomes)

    def _initial(self, task: tuple[int, int | None], evaluator: Evaluator | None = None) -> Island:
        index, most = task
        start = self._seed(_START_STREAM, 0 if self.plan.same_start else index)
        own, speciality = self._seed(_ISLAND_STREAM, index), self.plan.specialities[index]
        return initial_island(
            self.problem, speciality, start, own, most, evaluator or self._evaluate
        )

    def _advance(self, task: tuple[int, Island, int, int, tuple[float, ...]]) -> Epoch:
        turn = Turn(self.plan.specialities[task[0]], *task[1:3])
        return advance(self.problem, [turn], *task[3:], self._evaluate)[0]


def _noted(archive: Archive, found: Sequence[tuple[Any, int, str]]) -> tuple[Discovery, ...]:
    """Offer solutions, each with its island and operator, and return those that entered."""
    entered = archive.add([solution for solution, _, _ in found])
    return tuple(Discovery(found[n][0].objectives, *found[n][1:]) for n in entered)
