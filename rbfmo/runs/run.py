"""One run, from its folder's config to results on disk and then in the tracker."""

import errno
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any, Protocol

from rbfmo.config.job import Job
from rbfmo.config.migrations import settings_hash
from rbfmo.config.parts import build
from rbfmo.errors import OutageError, UserError, exit_as_failure
from rbfmo.evolution.checkpoint import load_checkpoint, save_checkpoint
from rbfmo.evolution.engines.base import Workers
from rbfmo.evolution.engines.serial import Serial
from rbfmo.evolution.indicators import hypervolume
from rbfmo.evolution.state import State
from rbfmo.learning.candidates import Front
from rbfmo.learning.folds import load_fold, save_fold
from rbfmo.learning.protocol import Learning
from rbfmo.problems.slow.search import SlowSearch
from rbfmo.reporting import charts
from rbfmo.reporting.outcome import Outcome
from rbfmo.runs.config import load_config
from rbfmo.runs.folder import RunFolder
from rbfmo.runs.idle import refuse_swallowed
from rbfmo.runs.report import write_report
from rbfmo.runs.results import write_results
from rbfmo.runs.tracking.base import Tracking, Unreachable
from rbfmo.runs.trust import plugins

_CHECKPOINT_SHARE = 0.01  # of the search's time
_CHECKPOINT_SECONDS = 2.0  # and never more often than this
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


class Watcher(Protocol):
    """Whoever shows a run to a person."""

    def notes(self, lines: Sequence[str]) -> None: ...
    def progress(self, stage: str, done: int = 0, total: int | None = None) -> None: ...
    def outcome(self, outcome: Outcome) -> None: ...
    def warn(self, message: str) -> None: ...


class Run:
    """Making one checks the config, the data and the tracking server; `execute` does the work."""

    @exit_as_failure()
    def __init__(
        self,
        job: Job,
        folder: RunFolder,
        watcher: Watcher,
        clerk: Executor,
        *,
        fresh: bool,
        in_sweep: bool,
    ) -> None:
        self._config = load_config(job.settings)
        # Without the unused operators, a stored run does not depend on what the catalogue holds.
        job = replace(job, settings={**job.settings, "operators": self._config.used_operators})
        self._job, self._folder, self._watcher = job, folder, watcher
        self._search = self._config.experiment(folder.path)
        if fresh:
            refuse_swallowed(self._search.problem, self._config.problem)
        self._data_hash = self._search.fingerprint or settings_hash(self._config.problem)
        if folder.summary().get("data_hash", self._data_hash) != self._data_hash:
            raise UserError(
                f"the data has changed since {folder.path} was started, or is now read in another "
                "way; restore it, or start a new run"
            )
        self._state = self._restore()
        if self._state:
            self._refuse_shorter(self._state, folder.job().settings["search"])
        self._saved = self._state
        self._checkpoint_due = 0.0
        self._engine = build(
            self._config.engine,
            "engine",
            cores=job.cores,
            plugin_folders=job.origin.plugin_folders,
            plugins=bool(plugins(job.settings)),
        )
        self._engine.check()
        tracking: Tracking = build(self._config.tracking, "tracking")
        watcher.notes(self._search.notes)
        watcher.progress("Starting")
        try:
            self._tracker = tracking.open(job, folder, watcher.warn, clerk)
            if isinstance(self._search, SlowSearch):  # no dear evaluation is to be cut off
                self._tracker.wait()
        except OutageError as error:
            if not in_sweep:  # a sweep has made this check before its first job
                raise
            watcher.warn(f"#{folder.path.name} runs without MLflow: {error}")
            self._tracker = Unreachable()

    def execute(self) -> float:
        objectives = list(self._search.problem.objectives)
        self._folder.save_settings(self._job)
        self._folder.update(
            status="running",
            logged=False,
            error=None,
            data_hash=self._data_hash,
            objectives=objectives,
            negated=list(self._search.problem.negated),
        )
        try:
            outcome = self._search_and_conclude()
            self._watcher.outcome(outcome)  # first, so that even a full disk cannot hide it
            self._store(outcome, "finished")
        except KeyboardInterrupt:
            self._rescue("interrupted", None, self._store_best_so_far)
            raise
        except Exception as error:
            outage = isinstance(error, OutageError) or getattr(error, "errno", None) in _DISK_FULL
            self._rescue("interrupted" if outage else "failed", describe(error), self._checkpoint)
            raise
        self._log("finished", outcome)
        self._tracker.wait()
        return outcome.score

    def _restore(self) -> State | None:
        search, folder = self._search, self._folder
        if not folder.checkpoint.exists():
            return None
        state, version = load_checkpoint(folder.checkpoint, search.problem)
        # In version 1, a family searched on four fifths of the rows.
        stale = version == 1 and isinstance(search, Learning)
        return search.evaluated_again(state) if stale else state

    def _refuse_shorter(self, state: State, before: dict[str, Any]) -> None:
        plan = self._search.plan
        if plan.generations is not None and state.generation > plan.generations:
            raise UserError(
                f"search.generations: the run is already at generation {state.generation}"
            )
        changed = plan.max_evaluations != before.get("max_evaluations")
        if changed and state.evaluations > (plan.max_evaluations or state.evaluations):
            raise UserError(
                f"search.max_evaluations: the run has made {state.evaluations:,} already"
            )

    @exit_as_failure()
    def _search_and_conclude(self) -> Outcome:
        search, plan = self._search, self._search.plan
        with self._engine.open(search, search.width, search.only_waits) as workers:
            for state in search.evolve(workers, self._state):
                self._state = state
                self._watcher.progress(
                    *("Searching: evaluations", state.evaluations, plan.max_evaluations)
                    if plan.max_evaluations
                    else ("Searching: generation", state.generation, plan.generations)
                )
                if time.monotonic() >= self._checkpoint_due:
                    self._checkpoint()
                self._tracker.update(search, state)
            assert self._state is not None
            self._checkpoint()
            return self._conclude(workers, self._state)

    def _conclude(self, workers: Workers, state: State, *, hurried: bool = False) -> Outcome:
        if isinstance(search := self._search, Learning):
            outcome = search.conclude(workers, state, self._folds(search, workers, state, hurried))
        else:
            outcome = search.conclude(workers, state)
        if self._config.score == "hypervolume":
            return replace(outcome, score=-hypervolume(search.front(state), state.reference))
        return outcome

    def _folds(
        self, learning: Learning, workers: Workers, state: State, hurried: bool
    ) -> list[Front]:
        """Take up the stored folds, and search in the others."""
        paths = [self._folder.folds / f"{n + 1}.json" for n in range(len(learning.splits))]
        stored = (load_fold(path, learning.dataset.schema, state.generation) for path in paths)
        folds: list[Any] = list(takewhile(bool, stored))
        if hurried:
            return [*folds, *learning.validate(workers, state, len(folds), hurried=True)]
        self._watcher.progress("Validating: fold", len(folds), len(paths))
        for front in learning.validate(workers, state, len(folds)):
            with self._if_there_is_room():
                save_fold(paths[len(folds)], front, state.generation)
            folds.append(front)
            if self._config.report:
                charts.load()  # now, while the workers have folds to go on with
            self._watcher.progress("Validating: fold", len(folds), len(paths))
        self._watcher.progress("Fitting the front")
        return folds

    @contextmanager
    def _if_there_is_room(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:  # the search goes on in memory, and there may be room later
            self._watcher.warn(f"Could not write a checkpoint: {error.strerror}.")

    def _checkpoint(self) -> None:
        if self._state is None or self._state is self._saved:
            return
        began = time.monotonic()
        with self._if_there_is_room():
            save_checkpoint(self._folder.checkpoint, self._state, self._search.problem)
            self._saved = self._state
        now = time.monotonic()
        self._checkpoint_due = now + max(_CHECKPOINT_SECONDS, (now - began) / _CHECKPOINT_SHARE)

    @exit_as_failure()
    def _store(self, outcome: Outcome, status: str) -> None:
        search, state, folder = self._search, self._state, self._folder
        assert state is not None
        self._watcher.progress("Saving")
        write_results(folder.path, search, state, outcome)
        if status == "finished" and outcome.models and outcome.recommended is not None:
            self._tracker.serve(outcome.models[outcome.recommended])
        figures: dict[str, Any] = {
            "score": outcome.score,
            "generations": state.generation,
            "evaluations": state.evaluations,
            "migrations": state.migrations,
            "search_seconds": state.seconds,
            "hypervolume": hypervolume(search.front(state), state.reference),
            "reference": list(state.reference),
            "metrics": dict(outcome.metrics),
            **({"fold_errors": outcome.fold_errors} if outcome.fold_errors else {}),
        }
        if self._config.report:
            write_report(folder.path, self._job, search, state, outcome, status)
        folder.update(status=status, **figures)

    def _store_best_so_far(self) -> None:
        self._checkpoint()
        if self._state and self._state.archive:
            self._watcher.progress("Saving the best front so far (interrupt again to skip)")
            with Serial().open(self._search, 1) as workers:
                self._store(self._conclude(workers, self._state, hurried=True), "interrupted")

    def _rescue(self, status: str, error: str | None, save: Callable[[], None]) -> None:
        """Keep what can be kept. A second failure must not hide the first."""
        for step in (partial(self._folder.update, status=status, error=error), save):
            try:
                step()
            except Exception as second:
                self._watcher.warn(f"Could not save the run's state: {describe(second)}")
        self._log(status, None)

    def _log(self, status: str, outcome: Outcome | None) -> None:
        self._watcher.progress("Logging")
        if self._tracker.close(status, self._search, self._state, outcome) and outcome:
            self._folder.update(logged=True)


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
