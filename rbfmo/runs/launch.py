"""Starting and resuming a run in its folder.

The search's libraries load only after the config is on disk, so that a run which is killed in
its first second can be resumed too.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from rbfmo.config.composition.compose import overridden
from rbfmo.config.job import Job, allow_imports
from rbfmo.errors import UserError
from rbfmo.runs.folder import RunFolder, locked
from rbfmo.runs.tracking.clerk import clerk_for
from rbfmo.runs.trust import Trust

if TYPE_CHECKING:
    from rbfmo.runs.run import Watcher

Role = Literal["single", "job", "trial"]  # a run alone, of a sweep, or of a tuning sweep

# Anything else would make the continued run differ from an unbroken one.
_LENGTH = ("search.generations", "search.max_evaluations", "search.max_seconds")
_PLACES = ("engine", "engine.workers", "engine.address", "tracking", "data.path", "data.test_path")
# The data's hash shows whether these still give the rows that the run began with.
_READING = ("data.encoding", "data.first_row", "data.footer")


@dataclass(frozen=True)
class Resumption:
    """What the user added to `rbfmo resume`."""

    changes: Sequence[str]
    trust: Trust
    extends: bool = True  # False in a tuning sweep, whose trials must all be of one length

    def __post_init__(self) -> None:
        allowed = (*_LENGTH * self.extends, *_PLACES, *_READING)
        for key, _, value in (change.partition("=") for change in self.changes):
            if key not in allowed or not value:
                why = " of a tuning sweep, which ranks its trials together" * (key in _LENGTH)
                raise UserError(
                    f"{key}: cannot be set on resume{why * (not self.extends)}; allowed: "
                    f"{', '.join(f'{k}=...' for k in allowed)}"
                )

    def settings(self, stored: Mapping[str, Any], folders: Sequence[str] = ()) -> dict[str, Any]:
        settings = overridden(stored, self.changes)
        self.trust.check(settings, folders)
        return settings

    def job(self, stored: Job) -> Job:
        settings = self.settings(stored.settings, stored.origin.plugin_folders)
        origin = replace(stored.origin, plugin_folders=list(self.trust.folders))
        return replace(stored, settings=settings, origin=origin)


def start(
    job: Job, path: Path, watcher: Watcher, role: Role = "single", *, fresh: bool = True
) -> float:
    """Run a new job. It is not `fresh` if it belongs to a sweep that is resumed."""
    folder = RunFolder(path)
    with locked(path), ExitStack() as stack:
        folder.start(job)
        allow_imports(job.origin.plugin_folders)
        try:
            clerk = stack.enter_context(
                clerk_for(job.settings.get("tracking"), single=role == "single")
            )
            from rbfmo.runs.idle import refuse_idle
            from rbfmo.runs.run import Run

            if role == "single":
                refuse_idle([job.settings], job.origin.overrides)
            run = Run(job, folder, watcher, clerk, fresh=fresh, in_sweep=role != "single")
        except KeyboardInterrupt:
            folder.update(status="interrupted")
            raise
        except Exception as error:
            # A sweep lists a refused job with its failures. A refused trial has not been spent.
            if role == "job" or (role == "trial" and not isinstance(error, UserError | OSError)):
                folder.update(status="failed", error=str(error))
            else:
                folder.abandon()
            raise
        return run.execute()


def resume(
    path: Path,
    resumption: Resumption,
    watcher: Watcher,
    role: Role = "single",
    cores: int | None = None,
) -> float:
    folder = RunFolder(path)
    with locked(path):
        summary, stored = folder.summary(), folder.job()
        job = resumption.job(stored)
        done = summary["status"] == "finished" and summary.get("logged") and folder.is_whole()
        if done and (job.settings == stored.settings or role == "trial"):
            budget = "max_evaluations" if job.settings["search"].get("max_evaluations") else None
            longer = f"search.{budget or 'generations'}=N"
            watcher.notes([f"This run is finished. To extend it, add {longer}."])
            return float(summary["score"])
        with clerk_for(job.settings.get("tracking"), single=role == "single") as clerk:
            from rbfmo.runs.run import Run

            job = replace(job, cores=cores)
            run = Run(job, folder, watcher, clerk, fresh=False, in_sweep=role != "single")
            return run.execute()
