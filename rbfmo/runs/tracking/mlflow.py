"""What of runs and sweeps goes to MLflow, and when."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rbfmo.errors import OutageError
from rbfmo.runs.config import flatten
from rbfmo.runs.tracking.base import Tracker, Tracking, Warn
from rbfmo.runs.tracking.records import PROGRESS, Point, Record, open_record, update_sweep
from rbfmo.runs.tracking.signature import served
from rbfmo.runs.tracking.store import brief, required

if TYPE_CHECKING:
    from rbfmo.config.job import Job
    from rbfmo.evolution.search import Search
    from rbfmo.evolution.state import State
    from rbfmo.reporting.outcome import Outcome, StoredModel
    from rbfmo.runs.folder import RunFolder

_FLUSH_SECONDS = 10.0  # one call costs more than a generation, so metrics go in batches
_FIGURES = ("score", "hypervolume", "evaluations", "migrations", "search_seconds")
_FILES = (
    "front.csv",
    "evaluations.csv",
    "history.csv",
    "operators.csv",
    "model.json",
    "config.yaml",
    "summary.json",
    "report.html",
    "plots",
    "models",
)


@dataclass(frozen=True)
class Mlflow(Tracking):
    experiment: str = "rbfmo"
    directory: str = "."  # where the default store is

    @property
    def _home(self) -> Path:
        return Path(self.directory).absolute()

    def open(self, job: Job, folder: RunFolder, warn: Warn, clerk: Executor) -> Tracker:
        tags = {**job.origin.choices, "folder": str(folder.path)}
        if job.origin.mlflow_parent_id:
            tags["mlflow.parentRunId"] = job.origin.mlflow_parent_id
        settings = {key: str(value) for key, value in flatten(job.settings).items()}
        run = (self._home, self.experiment, job.name, folder.summary()["mlflow_run_id"])
        with required():
            opening = clerk.submit(open_record, *run, tags, settings)
        tracker = _RunTracker(opening, clerk, folder, warn)
        # A server may well be down, and then no work should begin. The default store seldom fails.
        if opening.done() or os.getenv("MLFLOW_TRACKING_URI"):
            tracker.wait()
        return tracker

    def open_parent(self, name: str, parent_id: str | None) -> str:
        return open_record(self._home, self.experiment, name, parent_id, {}, {}).run_id

    def attach(
        self, parent_id: str, files: Sequence[Path], statuses: Mapping[str | None, str], warn: Warn
    ) -> None:
        try:
            update_sweep(self._home, parent_id, files, statuses)
        except OutageError as error:
            warn(f"Could not update the sweep in MLflow: {error}")


class _RunTracker(Tracker):
    def __init__(
        self, opening: Future[Record], clerk: Executor, folder: RunFolder, warn: Warn
    ) -> None:
        self._opening, self._clerk, self._folder, self._warn = opening, clerk, folder, warn
        self._sent = 0  # generations
        self._model: StoredModel | None = None
        self._serving: Future[None] | None = None
        self._flush_due = time.monotonic() + _FLUSH_SECONDS
        opening.add_done_callback(self._note_id)

    def _note_id(self, opening: Future[Record]) -> None:
        """At once, so that a run which is killed goes on in the same record."""
        with suppress(Exception):  # `wait` and `close` report it
            self._folder.update(mlflow_run_id=opening.result().run_id)

    def wait(self) -> None:
        with required():
            self._opening.result()

    def update(self, search: Search, state: State) -> None:
        if not self._opening.done():
            return
        self.wait()
        if time.monotonic() >= self._flush_due:
            try:
                self._send(self._news(search, state)).result()
                self._sent = len(state.history)
                self._flush_due = time.monotonic() + _FLUSH_SECONDS
            except Exception as error:
                self._warn(f"MLflow failed, and the search goes on without it: {brief(error)}")
                self._flush_due = float("inf")

    def serve(self, model: StoredModel) -> None:
        self._model = model
        if self._opening.done():
            with suppress(Exception):  # `close` tries again, and reports it
                self._serving = self._send(model=served(model))

    def close(
        self, status: str, search: Search, state: State | None, outcome: Outcome | None
    ) -> bool:
        if self._opening.exception():
            return False
        try:
            run_id, files = self._opening.result().run_id, []
            self._folder.update(mlflow_run_id=run_id)
            points = self._news(search, state) if state else []
            if state and outcome:
                summary = self._folder.summary()
                figures = {name: summary[name] for name in _FIGURES} | dict(outcome.metrics)
                points += [(name, value, state.generation) for name, value in figures.items()]
                files = [file for name in _FILES if (file := self._folder.path / name).exists()]
            if outcome and self._model:
                (self._serving or self._send(model=served(self._model))).result()
                self._folder.update(model_uri=f"runs:/{run_id}/model")
            self._send(points, files, status=status).result()
        except Exception as error:
            self._warn(
                f"MLflow failed: {brief(error)}. The run's folder is whole; `rbfmo resume` logs it."
            )
            return False
        return True

    def _send(self, *parts: Any, **named: Any) -> Future[None]:
        return self._clerk.submit(self._opening.result().add, *parts, **named)

    def _news(self, search: Search, state: State) -> list[Point]:
        """The metrics of the generations that MLflow lacks."""
        points: list[Point] = []
        for step in range(max(self._sent, self._opening.result().generations), len(state.history)):
            for island, record in zip(search.plan.specialities, state.history[step], strict=True):
                points.append((f"islands/{island.name}/hypervolume", record.hypervolume, step))
                if record.best is not None:
                    bests = (record.best, *record.others)
                    shown = zip(
                        search.problem.objectives, search.problem.signs, bests, strict=False
                    )
                    points += [
                        (f"islands/{island.name}/best_{n}", s * b, step) for n, s, b in shown
                    ]
            points.append(
                (PROGRESS, sum(record.evaluations for record in state.history[step]), step)
            )
        return points
