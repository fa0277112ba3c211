"""Runs and sweeps in MLflow."""

from __future__ import annotations

import re
import tempfile
import time
import warnings
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rbfmo.runs.config import flatten
from rbfmo.runs.tracking.base import Tracker, Tracking, Warn
from rbfmo.runs.tracking.signature import signature
from rbfmo.runs.tracking.store import brief, connect, experiment_id, required

if TYPE_CHECKING:
    from mlflow import MlflowClient

    from rbfmo.config.job import Job
    from rbfmo.evolution.search import Search
    from rbfmo.evolution.state import State
    from rbfmo.reporting.outcome import Outcome, StoredModel
    from rbfmo.runs.folder import RunFolder

_STATUSES = {"finished": "FINISHED", "interrupted": "KILLED", "failed": "FAILED"}
_FLUSH_SECONDS = 10.0  # one call costs more than a generation, so metrics go in batches
_PROGRESS = "search/evaluations"  # the last metric of each generation: it shows what has arrived
_FILES = (
    "front.csv",
    "evaluations.csv",
    "history.csv",
    "operators.csv",
    "model.json",
    "config.yaml",
    "summary.json",
    "report.html",
)


@dataclass(frozen=True)
class Mlflow(Tracking):
    experiment: str = "rbfmo"
    directory: str = "."  # where the default store is

    def open(self, job: Job, folder: RunFolder, warn: Warn) -> Tracker:
        with required():
            from mlflow.entities import Param

            client = self._connect()
            tags = {**job.origin.choices, "folder": str(folder.path)}
            if job.origin.mlflow_parent_id:
                tags["mlflow.parentRunId"] = job.origin.mlflow_parent_id
            run = self._start(client, job.name, folder.summary()["mlflow_run_id"], tags)
            folder.update(mlflow_run_id=run.info.run_id)
            params = {_key(key): str(value) for key, value in flatten(job.settings).items()}
            # A parameter cannot change, so a resumed run keeps its first values; config.yaml has
            # the rest.
            new = [Param(key, value) for key, value in params.items() if key not in run.data.params]
            client.log_batch(run.info.run_id, params=new)
            return _RunTracker(client, run.info.run_id, folder, warn)

    def open_parent(self, name: str, parent_id: str | None) -> str:
        with required():
            return str(self._start(self._connect(), name, parent_id, {}).info.run_id)

    def attach(
        self, parent_id: str, files: Sequence[Path], statuses: Mapping[str | None, str], warn: Warn
    ) -> None:
        try:
            client = self._connect()
            for file in files:
                client.log_artifact(parent_id, str(file))
            for run_id, status in statuses.items():
                if run_id:
                    client.set_terminated(run_id, _STATUSES[status])
        except Exception as error:
            warn(f"Could not update the sweep in MLflow: {brief(error)}")

    def _connect(self) -> MlflowClient:
        return connect(Path(self.directory).absolute())

    def _start(
        self, client: MlflowClient, name: str, run_id: str | None, tags: dict[str, str]
    ) -> Any:
        """Reopen the run, or make a new one if this store does not have it."""
        experiment = experiment_id(client, self.experiment)
        if run_id and (
            found := client.search_runs([experiment], f"attributes.run_id = '{run_id}'")
        ):
            client.update_run(run_id, "RUNNING")
            return found[0]
        name = f"{name[:200]} ({datetime.now():%b %d %H:%M:%S})"
        return client.create_run(
            experiment, tags={_key(k): v for k, v in tags.items()}, run_name=name
        )


class _RunTracker(Tracker):
    def __init__(self, client: MlflowClient, run_id: str, folder: RunFolder, warn: Warn) -> None:
        self._client, self._run_id, self._folder, self._warn = client, run_id, folder, warn
        logged = client.get_metric_history(run_id, _PROGRESS)
        self._next_generation = max((metric.step for metric in logged), default=-1) + 1
        self._flush_due = time.monotonic() + _FLUSH_SECONDS

    def update(self, search: Search, state: State) -> None:
        if time.monotonic() >= self._flush_due:
            try:
                self._log_history(search, state)
                self._flush_due = time.monotonic() + _FLUSH_SECONDS
            except Exception as error:
                self._warn(f"MLflow failed, and the search goes on without it: {brief(error)}")
                self._flush_due = float("inf")

    def close(
        self, status: str, search: Search, state: State | None, outcome: Outcome | None
    ) -> bool:
        try:
            if state:
                self._log_history(search, state)
            if state and outcome:
                self._log_results(state, outcome)
            self._client.set_terminated(self._run_id, _STATUSES[status])
        except Exception as error:
            self._warn(
                f"MLflow failed: {brief(error)}. The run's folder is whole; `rbfmo resume` logs it."
            )
            return False
        return True

    def _log_history(self, search: Search, state: State) -> None:
        points: list[tuple[str, float | None, int]] = []
        for step in range(self._next_generation, len(state.history)):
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
                (_PROGRESS, sum(record.evaluations for record in state.history[step]), step)
            )
        self._log_metrics(points)
        self._next_generation = len(state.history)

    def _log_results(self, state: State, outcome: Outcome) -> None:
        summary, path = self._folder.summary(), self._folder.path
        figures = {
            name: summary[name]
            for name in ("score", "hypervolume", "evaluations", "migrations", "search_seconds")
        }
        self._log_metrics(
            [
                (name, value, state.generation)
                for name, value in {**figures, **outcome.metrics}.items()
            ]
        )
        for name in _FILES:
            if (path / name).exists():
                self._client.log_artifact(self._run_id, str(path / name))
        for name in ("plots", "models"):
            if (path / name).exists():
                self._client.log_artifacts(self._run_id, str(path / name), name)
        if outcome.models and outcome.recommended is not None:
            self._log_model(outcome.models[outcome.recommended])
            self._folder.update(model_uri=f"runs:/{self._run_id}/model")

    def _log_model(self, model: StoredModel) -> None:
        """The pyfunc wraps the exported Python, so it is served without rbfmo installed."""
        import mlflow

        # MLflow warns that it has no example of the input, which would be a row of the user's.
        with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
            source, saved = Path(scratch, "exported.py"), Path(scratch, "model")
            source.write_text(model.export("python"), encoding="utf-8")
            mlflow.pyfunc.save_model(
                str(saved),
                python_model=str(Path(__file__).with_name("served_model.py")),
                signature=signature(model),
                artifacts={"source": source.as_uri()},
                pip_requirements=[f"mlflow=={mlflow.__version__}"],
            )
            self._client.log_artifacts(self._run_id, str(saved), "model")

    def _log_metrics(self, points: Sequence[tuple[str, float | None, int]]) -> None:
        from mlflow.entities import Metric

        now = int(time.time() * 1000)
        metrics = [
            Metric(_key(k), float(v), now, int(step)) for k, v, step in points if v is not None
        ]
        self._client.log_batch(self._run_id, metrics=metrics)


def _key(name: str) -> str:
    """MLflow treats a key as a path, and one that it forbids would lose its whole batch."""
    forbidden = r"[^\w \-./]|^[./]|(?<=[./])[./]|[./ ]$|_(?=x[0-9A-F]+_)"
    key = re.sub(forbidden, lambda found: f"_x{ord(found[0]):X}_", name)
    return key if len(key) <= 250 else f"{key[:240]}_{zlib.crc32(name.encode()):08x}"
