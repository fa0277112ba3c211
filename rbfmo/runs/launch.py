"""Starting and resuming a run in its folder.

The search's libraries load only after the config is on disk, so that a run which is killed in
its first second can be resumed too.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from rbfmo.config.composition.compose import overridden
from rbfmo.config.job import Job, allow_imports
from rbfmo.errors import UserError
from rbfmo.runs.folder import RunFolder, locked

if TYPE_CHECKING:
    from rbfmo.runs.run import Watcher

# Anything else would make the continued run differ from an unbroken one.
_CHANGEABLE = (
    "search.generations",
    "search.max_seconds",
    "engine",
    "engine.workers",
    "engine.address",
    "tracking",
    "data.path",
    "data.test_path",
)


def start(job: Job, path: Path, watcher: Watcher, *, keep_refused: bool = False) -> float:
    """Run a new job. A sweep keeps the folder of a refused job, to list it with the failures."""
    folder = RunFolder(path)
    with locked(path):
        folder.start(job)
        allow_imports(job.origin.plugin_folders)
        try:
            from rbfmo.runs.run import Run

            run = Run(job, folder, watcher)
        except KeyboardInterrupt:
            folder.update(status="interrupted")
            raise
        except Exception as error:
            if keep_refused:
                folder.update(status="failed", error=str(error))
            else:
                folder.abandon()
            raise
        return run.execute()


def resume(path: Path, changes: Sequence[str], watcher: Watcher, cores: int | None = None) -> float:
    folder = RunFolder(path)
    with locked(path):
        summary, stored = folder.summary(), folder.job()
        job = changed(stored, changes)
        if summary["status"] == "finished" and summary.get("logged") and job == stored:
            watcher.notes(["This run is finished. To extend it, add search.generations=N."])
            return float(summary["score"])
        allow_imports(job.origin.plugin_folders)
        from rbfmo.runs.run import Run

        return Run(replace(job, cores=cores), folder, watcher).execute()


def changed(job: Job, changes: Sequence[str]) -> Job:
    for key, _, value in (change.partition("=") for change in changes):
        if key not in _CHANGEABLE or not value:
            raise UserError(
                f"{key}: cannot be set on resume; allowed: "
                f"{', '.join(f'{k}=...' for k in _CHANGEABLE)}"
            )
    return replace(job, settings=overridden(job.settings, changes))
