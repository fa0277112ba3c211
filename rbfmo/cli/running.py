"""Running and resuming: one run, or a sweep."""

import contextlib
import os
import shlex
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rbfmo.cli.terminal import Quiet, Verbose, say, warn
from rbfmo.config.composition.app import run_hydra
from rbfmo.config.job import Job
from rbfmo.errors import UserError
from rbfmo.runs import launch
from rbfmo.runs.folder import RunFolder, locked, run_folders
from rbfmo.runs.sweep import Sweep

_START = Path.cwd()  # paths are shown relative to it, also after `resume` has changed directory


def run(arguments: Sequence[str], changes: Sequence[str] | None = None) -> None:
    """Run what the arguments describe. With `changes`, even empty ones, continue that sweep."""
    with contextlib.ExitStack() as stack:

        def begin_sweep(path: Path, variants: list[dict[str, Any]]) -> None:
            from rbfmo.runs.config import load_config

            tracking = [load_config(settings) for settings in variants][-1].tracking
            stack.enter_context(locked(path))
            sweep = Sweep.load(path) if changes is not None else None
            if sweep is None and run_folders(path):
                raise UserError(
                    f"{path} already holds results; choose another hydra.sweep.dir, "
                    "or continue there with `rbfmo resume`"
                )
            sweep = sweep or Sweep(
                arguments=list(arguments), directory=os.getcwd(), tracking=tracking
            )
            sweep.open(path)
            say(f"Sweeping into {_shown(path)}")
            stack.push(lambda _, error, __: _end_sweep(path, error))

        run_hydra(arguments, _Task(changes, os.getpid()), begin_sweep)


def resume(folder: Path, changes: Sequence[str]) -> None:
    path = folder.absolute()
    paths = ("data.path", "data.test_path")
    pairs = [change.partition("=") for change in changes]
    changes = [
        key + sign + (os.path.abspath(value) if key in paths else value)
        for key, sign, value in pairs
    ]
    if sweep := Sweep.load(path):
        _return_to(sweep.directory)
        run([*sweep.arguments, f"hydra.sweep.dir={path}"], changes)
    elif RunFolder(path).started:
        _return_to(RunFolder(path).job().origin.directory)
        _watched(path, lambda watcher: launch.resume(path, changes, watcher))
    else:
        raise UserError(f"{folder} holds no run or sweep: it has no summary.json or sweep.json")


@dataclass(frozen=True)
class _Task:
    """What Hydra runs for each job, here or in a launcher's process."""

    changes: Sequence[str] | None
    driver: int

    def __call__(self, job: Job, path: Path, sweep_folder: Path | None) -> float:
        if sweep_folder and (sweep := Sweep.load(sweep_folder)):
            origin = replace(job.origin, mlflow_parent_id=sweep.mlflow_parent_id)
            return self._sweep_job(replace(job, origin=origin), path)
        return _watched(path, lambda watcher: launch.start(job, path, watcher))

    def _sweep_job(self, job: Job, path: Path) -> float:
        """A failure gives NaN, so that the sweep goes on and a tuner steers away."""
        if os.getpid() != self.driver:
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        if os.getppid() == self.driver:
            from rbfmo.evolution.engines.processes import exit_with_parent

            exit_with_parent(self.driver)
        try:
            if self.changes is not None and RunFolder(path).started:
                score = launch.resume(path, self.changes, Quiet(), job.cores)
            else:
                score = launch.start(
                    launch.changed(job, self.changes or ()), path, Quiet(), keep_refused=True
                )
        except Exception as error:
            cause = error if isinstance(error, UserError) else traceback.format_exc()
            warn(f"#{path.name} {job.name}: failed: {cause}")
            return float("nan")
        say(f"#{path.name} {job.name}: score {score:.5g}")
        return score


def _watched(path: Path, work: Callable[[Verbose], float]) -> float:
    try:
        with contextlib.closing(Verbose()) as watcher:
            score = work(watcher)
    except BaseException as error:
        if not RunFolder(path).started:
            with contextlib.suppress(OSError):
                path.rmdir()  # Hydra made it, and it is empty
        elif isinstance(error, KeyboardInterrupt | OSError):
            warn(f"Stopped. Continue with: rbfmo resume {_shown(path)}")
        raise
    say(f"\nResults are in {_shown(path)}")
    if (path / "report.html").exists():
        say(f"  Report:   {_shown(path / 'report.html')}")
    if (path / "model.json").exists():
        say(f"  Predict:  rbfmo predict {_shown(path / 'model.json')} FILE")
    if RunFolder(path).summary()["mlflow_run_id"]:
        say("  MLflow:   rbfmo ui")
    return score


def _end_sweep(path: Path, error: BaseException | None) -> None:
    sweep = Sweep.load(path)
    assert sweep is not None
    cut_short = isinstance(error, KeyboardInterrupt | BrokenExecutor)
    unfinished = sweep.close(path, cut_short, warn)
    for folder in unfinished:
        summary = folder.summary()
        warn(
            f"#{folder.path.name} {summary['name']}: {summary['status']}. "
            f"{summary.get('error') or ''}"
        )
    if total := len(run_folders(path)):
        say(
            f"{total - len(unfinished)} of {total} runs finished. Compare them: "
            f"rbfmo compare {_shown(path)}"
        )
    if unfinished or cut_short:
        warn(f"Run what is unfinished with: rbfmo resume {_shown(path)}")
    if isinstance(error, BrokenExecutor):
        raise UserError("a job's process was killed, perhaps for lack of memory")
    if unfinished and error is None:
        sys.exit(1)


def _return_to(directory: str) -> None:
    """Relative paths in a config, and the default MLflow store, belong to where it was started."""
    if Path(directory).is_dir():
        os.chdir(directory)


def _shown(path: Path) -> str:
    return shlex.quote(str(path.relative_to(_START) if path.is_relative_to(_START) else path))
