"""A run's folder: who may write in it, and its config and summary."""

import csv
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import Any

import filelock
import yaml

from rbfmo.config.job import Job, Origin
from rbfmo.config.migrations import run_settings
from rbfmo.errors import UserError
from rbfmo.storage import PARTIAL, reading, stamp, write_file, write_json

VERSION = 1
SUMMARY, CONFIG, CHECKPOINT, LOCK = "summary.json", "config.yaml", "checkpoint.json", ".lock"
FOLDS = "folds"
_LIBRARIES = ("rbfmo", "pymoo", "numpy", "scipy", "pandas", "hydra-core")
_UPDATING = threading.Lock()  # MLflow's id arrives on another thread


@contextmanager
def locked(folder: Path, timeout: float = 2) -> Iterator[None]:
    """Keep other processes out. The system lifts the lock however this process ends."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / LOCK, timeout=timeout)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise UserError(f"{folder} is in use by a run that is still going") from None
    try:
        for leftover in (
            f for place in (".", "models", FOLDS) for f in (folder / place).glob(f".*{PARTIAL}")
        ):
            leftover.unlink()
        yield
    finally:
        lock.release()  # first, because Windows cannot delete an open file
        with suppress(OSError):
            (folder / LOCK).unlink()


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.checkpoint, self.folds = path / CHECKPOINT, path / FOLDS

    @property
    def started(self) -> bool:
        return (self.path / SUMMARY).exists()

    def start(self, job: Job) -> None:
        ours = (
            SUMMARY,
            CHECKPOINT,
            FOLDS,
            "front.csv",
            "history.csv",
            "evaluations.csv",
            "calls",
            "model.json",
            "models",
            "report.html",
            "plots",
        )
        config = self.path / CONFIG
        # A config without a summary is the user's own, unless a run was killed between the two.
        if any((self.path / name).exists() for name in ours) or (
            config.exists() and config.read_bytes() != _as_yaml(job).encode()
        ):
            raise UserError(
                f"{self.path} already holds results; choose another hydra.run.dir, "
                "or continue there with `rbfmo resume`"
            )
        self.save_settings(job)
        versions = {"python": python_version(), **{name: version(name) for name in _LIBRARIES}}
        summary = {"status": "running", "name": job.name, "seed": job.settings.get("seed")}
        summary |= {"score": None, "mlflow_run_id": None, "versions": versions}
        write_json(
            self.path / SUMMARY,
            {**stamp("summary", VERSION), **summary, "origin": asdict(job.origin)},
        )

    def is_whole(self) -> bool:
        """Whether no file of the results is missing or cut short, as by a copy that broke off."""
        try:
            tables = ("front", "history", "operators", "discoveries")
            texts = [(self.path / f"{name}.csv").read_bytes().decode() for name in tables]
            models = [row.get("model") or "" for row in csv.DictReader(texts[0].splitlines())]
            models = [name for name in models if name.startswith("models/")]
            for name in [*models, "model.json"] if models else ():
                json.loads((self.path / name).read_bytes())
            pages = [page.read_bytes().rstrip() for page in self.path.glob("report.html")]
        except (OSError, ValueError, csv.Error):
            return False
        return all(t.endswith("\n") for t in texts) and all(p.endswith(b"</html>") for p in pages)

    def abandon(self) -> None:
        """Undo `start`, for a run that was refused before any work."""
        for name in (SUMMARY, CONFIG):
            (self.path / name).unlink()

    def save_settings(self, job: Job) -> None:
        write_file(self.path / CONFIG, _as_yaml(job))

    def job(self) -> Job:
        with reading(self.path / SUMMARY, "summary", VERSION) as summary:
            origin = Origin(**summary["origin"])
        try:
            return Job(
                run_settings(dict(yaml.load((self.path / CONFIG).read_bytes(), yaml.CSafeLoader))),
                origin,
            )
        except (OSError, yaml.YAMLError, TypeError, ValueError) as error:
            raise UserError(f"cannot read {self.path / CONFIG}: {error}") from None

    def summary(self) -> dict[str, Any]:
        with reading(self.path / SUMMARY, "summary", VERSION) as summary:
            return summary

    def update(self, **changes: Any) -> None:
        with _UPDATING:
            write_json(self.path / SUMMARY, self.summary() | changes)


def run_folders(path: Path) -> list[RunFolder]:
    """Every run below `path`, with job 2 before job 10."""
    found = (
        summary.parent for summary in path.rglob(SUMMARY) if (summary.parent / CONFIG).exists()
    )
    return [RunFolder(run) for run in sorted(found, key=lambda run: (len(str(run)), run))]


def _as_yaml(job: Job) -> str:
    return yaml.dump(job.settings, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True)
