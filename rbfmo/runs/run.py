"""One run, from its folder's config to results on disk and then in the tracker."""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean, stdev
from typing import Any, Protocol

from rbfmo.errors import UserError
from rbfmo.evolution.checkpoint import load_checkpoint, save_checkpoint
from rbfmo.evolution.engines.base import Workers
from rbfmo.evolution.engines.serial import Serial
from rbfmo.evolution.outcome import Outcome, Section
from rbfmo.evolution.parts import build
from rbfmo.evolution.search import Search
from rbfmo.evolution.survival import hypervolume
from rbfmo.runs.config import load_config
from rbfmo.runs.folder import RunFolder
from rbfmo.runs.job import Job
from rbfmo.runs.report.run_report import write_report
from rbfmo.runs.results import write_results
from rbfmo.runs.tracking.base import Tracking

_CHECKPOINT_SHARE = 0.01  # of the search's time
_CHECKPOINT_SECONDS = 2.0  # and never more often than this


class Watcher(Protocol):
    """Whoever shows a run to a person."""

    def notes(self, lines: Sequence[str]) -> None: ...
    def progress(self, stage: str, done: int = 0, total: int | None = None) -> None: ...
    def outcome(self, outcome: Outcome) -> None: ...
    def warn(self, message: str) -> None: ...


class Run:
    """Making one checks the config, the data and the tracking server; `execute` does the work."""

    def __init__(self, job: Job, folder: RunFolder, watcher: Watcher) -> None:
        self._config = load_config(job.settings)
        # Without the unused operators, a stored run does not depend on what the catalogue holds.
        job = replace(job, settings={**job.settings, "operators": self._config.used_operators})
        self._job, self._folder, self._watcher = job, folder, watcher
        self._search = self._config.build_search()
        problem = self._search.problem
        # A problem without data is identified by its settings.
        settings_hash = hashlib.sha256(repr(sorted(self._config.problem.items())).encode())
        self._data_hash = problem.fingerprint or settings_hash.hexdigest()[:16]
        if folder.summary().get("data_hash", self._data_hash) != self._data_hash:
            raise UserError(
                f"the data has changed since {folder.path} was started; restore it, "
                "or start a new run"
            )
        self._state = (
            load_checkpoint(folder.checkpoint, problem) if folder.checkpoint.exists() else None
        )
        if self._state and self._state.generation > self._search.plan.generations:
            raise UserError(
                f"search.generations: the run is already at generation {self._state.generation}"
            )
        self._saved = self._state
        self._checkpoint_due = 0.0
        self._engine = build(
            self._config.engine, "engine", cores=job.cores, plugin_folders=job.origin.plugin_folders
        )
        self._engine.check()
        tracking: Tracking = build(self._config.tracking, "tracking")
        watcher.notes(problem.notes)
        watcher.progress("Starting")
        self._tracker = tracking.open(job, folder, watcher.warn)

    def execute(self) -> float:
        objectives = list(self._search.problem.objectives)
        self._folder.save_settings(self._job)
        self._folder.update(
            status="running",
            logged=False,
            error=None,
            data_hash=self._data_hash,
            objectives=objectives,
        )
        try:
            outcome = self._search_and_conclude()
            self._watcher.outcome(outcome)  # first, so that even a full disk cannot hide it
            self._store(outcome, "finished")
        except KeyboardInterrupt:
            self._rescue("interrupted", None, self._store_best_so_far)
            raise
        except Exception as error:
            self._rescue("failed", describe(error), self._checkpoint)
            raise
        self._log("finished", outcome)
        return outcome.score

    def _search_and_conclude(self) -> Outcome:
        search, plan = self._search, self._search.plan
        width = max(len(plan.specialities), search.problem.folds)
        with self._engine.open(search, width) as workers:
            for state in search.evolve(workers, self._state):
                self._state = state
                self._watcher.progress("Searching", state.generation, plan.generations)
                if time.monotonic() >= self._checkpoint_due:
                    self._checkpoint()
                self._tracker.update(search, state)
            assert self._state is not None
            self._checkpoint()
            self._watcher.progress("Fitting the front")
            outcome = search.conclude(workers, self._state)
            if self._config.score == "hypervolume":
                outcome = replace(
                    outcome, score=-hypervolume(self._state.archive, self._state.reference)
                )
            return self._cross_validate(workers, outcome) if search.problem.folds else outcome

    def _cross_validate(self, workers: Workers, outcome: Outcome) -> Outcome:
        folds = self._search.problem.folds
        self._watcher.progress(f"Searching inside {folds} folds")
        errors = workers(Search.fold_error, range(folds))
        mean, noise = fmean(errors), stdev(errors) / folds**0.5
        self._folder.update(fold_errors=errors)
        text = (
            f"Mean error over {folds} folds, each with its own search: "
            f"{mean:.4g} (standard error {noise:.2g})."
        )
        return replace(
            outcome,
            score=mean,
            metrics={**outcome.metrics, "cross_validation_error": mean},
            highlights=[*outcome.highlights, Section("Cross-validation", text)],
        )

    def _checkpoint(self) -> None:
        if self._state is None or self._state is self._saved:
            return
        began = time.monotonic()
        try:
            save_checkpoint(self._folder.checkpoint, self._state, self._search.problem)
            self._saved = self._state
        except OSError as error:  # the search goes on in memory, and there may be room later
            self._watcher.warn(f"Could not write a checkpoint: {error.strerror}.")
        now = time.monotonic()
        self._checkpoint_due = now + max(_CHECKPOINT_SECONDS, (now - began) / _CHECKPOINT_SHARE)

    def _store(self, outcome: Outcome, status: str) -> None:
        search, state, folder = self._search, self._state, self._folder
        assert state is not None
        self._watcher.progress("Saving")
        write_results(folder.path, search, state, outcome)
        figures: dict[str, Any] = {
            "score": outcome.score,
            "generations": state.generation,
            "evaluations": state.evaluations,
            "migrations": state.migrations,
            "search_seconds": state.seconds,
            "hypervolume": hypervolume(state.archive, state.reference),
            "metrics": dict(outcome.metrics),
        }
        if self._config.report:
            write_report(folder.path, self._job, search, state, outcome, status)
        folder.update(status=status, **figures)

    def _store_best_so_far(self) -> None:
        self._checkpoint()
        if self._state and self._state.archive:
            self._watcher.progress("Saving the best front so far (interrupt again to skip)")
            with Serial().open(self._search, 1) as workers:
                self._store(self._search.conclude(workers, self._state), "interrupted")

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
