"""A sweep's folder: how the sweep was started, its MLflow parent, and how its jobs ended."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from rbfmo.config.job import Job
from rbfmo.config.migrations import with_names
from rbfmo.runs.folder import RunFolder, run_folders
from rbfmo.runs.trust import plugins
from rbfmo.storage import reading, stamp, write_json

VERSION = 1
SWEEP = "sweep.json"


def is_tuning(path: Path) -> bool:
    return (path / "trials.jsonl").exists()


def like_its_siblings(job: Job, path: Path) -> Job:
    """Where version 0.1 began a variant, its other seeds run on the same islands."""

    def variant(overrides: list[str]) -> list[str]:
        return [override for override in overrides if not override.startswith("seed=")]

    for run in run_folders(path):
        if variant(run.summary()["origin"]["overrides"]) == variant(job.origin.overrides):
            if "algorithm" in (stored := run.job().settings):
                break
            parts = ("operators", "islands", "migration", "emigrants")
            return replace(job, settings=job.settings | {part: stored[part] for part in parts})
    return job


@dataclass(frozen=True, kw_only=True)
class Sweep:
    """Running `arguments` again in `directory` proposes the same jobs, which is how it resumes."""

    arguments: list[str]
    directory: str
    tracking: dict[str, Any]
    mlflow_parent_id: str | None = None
    axes: list[str] = field(default_factory=list)  # the keys that it varies

    @staticmethod
    def load(path: Path) -> Sweep | None:
        if not (path / SWEEP).exists():
            return None
        with reading(path / SWEEP, "sweep", VERSION) as data:
            return Sweep(**with_names(data["sweep"]))

    def open(self, path: Path) -> None:
        """Record the sweep, and create or reopen its parent run."""
        if not (path / SWEEP).exists():
            self._save(path)
        name = " ".join(["sweep", *(a for a in self.arguments if not a.startswith(("-", "hydra")))])
        parent = self._tracking().open_parent(name, self.mlflow_parent_id)
        replace(self, mlflow_parent_id=parent or self.mlflow_parent_id)._save(path)

    def close(
        self, path: Path, error: BaseException | None, warn: Callable[[str], None]
    ) -> list[RunFolder]:
        """Settle the jobs that were cut off, and return all that did not finish."""
        unfinished = [run for run in run_folders(path) if run.summary()["status"] != "finished"]
        cut_off = [run for run in unfinished if run.summary()["status"] == "running"]
        for run in cut_off:
            run.update(status="interrupted")
        statuses = {run.summary()["mlflow_run_id"]: "interrupted" for run in cut_off}
        cut_short = isinstance(error, KeyboardInterrupt | BrokenExecutor)
        statuses[self.mlflow_parent_id] = (
            "interrupted" if cut_short else "failed" if unfinished or error else "finished"
        )
        self.attach(path, warn, statuses)
        return unfinished

    def attach(
        self, path: Path, warn: Callable[[str], None], statuses: dict[Any, str] | None = None
    ) -> None:
        """Copy the sweep's own files, such as a comparison, to its parent run."""
        # `compare` comes here too, and imports no tracking that the folder names.
        if self.mlflow_parent_id and not plugins(self.tracking):
            patterns = ("multirun.yaml", "comparison*.*", "tuning*.*", "best.yaml", "trials.*")
            files = [file for pattern in patterns for file in sorted(path.glob(pattern))]
            self._tracking().attach(self.mlflow_parent_id, files, statuses or {}, warn)

    def _tracking(self) -> Any:
        from rbfmo.config.parts import build

        return build(self.tracking, "tracking", directory=self.directory)

    def _save(self, path: Path) -> None:
        write_json(path / SWEEP, {**stamp("sweep", VERSION), "sweep": asdict(self)})
