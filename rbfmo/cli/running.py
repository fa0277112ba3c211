"""Running what the arguments describe: one run, or a sweep."""

import contextlib
import os
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rbfmo.cli.commands import resume_command, shown
from rbfmo.cli.terminal import Quiet, Verbose, say, warn
from rbfmo.config.composition.app import run_hydra
from rbfmo.config.job import Job
from rbfmo.errors import OutageError, UserError
from rbfmo.evolution.engines.child import exit_with_parent
from rbfmo.runs import launch
from rbfmo.runs.folder import RunFolder, locked, run_folders
from rbfmo.runs.launch import Resumption
from rbfmo.runs.stopping import as_job, driving
from rbfmo.runs.sweep import Sweep, is_tuning, like_its_siblings


def run(arguments: Sequence[str], resumption: Resumption | None = None) -> None:
    with contextlib.ExitStack() as stack:

        def begin_sweep(path: Path, variants: list[dict[str, Any]], axes: list[str]) -> None:
            sweep = replace(_checked_sweep(path, arguments, variants, resumption), axes=axes)
            stack.enter_context(locked(path))
            if resumption is None and run_folders(path):
                raise UserError(
                    f"{path} already holds results; choose another hydra.sweep.dir, "
                    "or continue there with `rbfmo resume`"
                )
            sweep.open(path)
            say(f"Sweeping into {shown(path)}")
            stack.push(lambda _, error, __: _end_sweep(path, sweep, error))
            stack.enter_context(driving(path))
            if resumption and is_tuning(path):  # the tuner does not launch its past trials again
                for folder in run_folders(path):
                    if folder.summary()["status"] == "finished":
                        with as_job(path, in_driver=True):
                            launch.resume(folder.path, resumption, Quiet(), "trial")

        run_hydra(arguments, _Task(resumption, os.getpid()), begin_sweep)


def _checked_sweep(
    path: Path,
    arguments: Sequence[str],
    variants: list[dict[str, Any]],
    resumption: Resumption | None,
) -> Sweep:
    """Refuse what is wrong with any variant, before anything is written."""
    from rbfmo.runs.config import load_config
    from rbfmo.runs.idle import refuse_idle

    if resumption is None:
        refuse_idle(variants, arguments)
        tracking = variants[-1]["tracking"]
        return Sweep(arguments=list(arguments), directory=os.getcwd(), tracking=tracking)
    sweep = Sweep.load(path)
    assert sweep is not None
    changed = [resumption.settings(each) for each in variants]
    tracking = load_config(changed[0]).tracking
    for folder in run_folders(path):
        resumption.job(folder.job())
    return replace(sweep, directory=os.getcwd(), tracking=tracking)


@dataclass(frozen=True)
class _Task:
    """What Hydra runs for each job, here or in a launcher's process."""

    resumption: Resumption | None
    driver: int

    def __call__(self, job: Job, path: Path, sweep_folder: Path | None) -> float:
        if not (sweep_folder and (sweep := Sweep.load(sweep_folder))):
            return watched(path, lambda watcher: launch.start(job, path, watcher))
        origin = replace(job.origin, mlflow_parent_id=sweep.mlflow_parent_id, axes=sweep.axes)
        job = replace(job, origin=origin)
        if os.getppid() == self.driver:
            exit_with_parent(self.driver)
        with as_job(sweep_folder, in_driver=os.getpid() == self.driver):
            return self._sweep_job(job, path, sweep_folder)

    def _sweep_job(self, job: Job, path: Path, sweep_folder: Path) -> float:
        """A failure gives NaN, so that the sweep goes on and a tuner steers away."""
        folder = RunFolder(path)
        role: launch.Role = "trial" if is_tuning(sweep_folder) else "job"
        try:
            if self.resumption and folder.started:
                score = launch.resume(path, self.resumption, Quiet(), role, job.cores)
            else:
                if self.resumption:
                    job = self.resumption.job(like_its_siblings(job, sweep_folder))
                score = launch.start(job, path, Quiet(), role, fresh=not self.resumption)
        except Exception as error:
            cause = error if isinstance(error, UserError) else traceback.format_exc()
            if role == "trial" and not (folder.started and folder.summary()["status"] == "failed"):
                raise UserError(
                    f"trial {path.name} could not run, and stays open: {cause}"
                ) from None
            warn(f"#{path.name} {job.name}: failed: {cause}")
            return float("nan")
        say(f"#{path.name} {job.name}: score {score:.5g}")
        return score


def watched(path: Path, work: Callable[[Verbose], float]) -> float:
    try:
        with contextlib.closing(Verbose()) as watcher:
            score = work(watcher)
    except BaseException as error:
        if not (folder := RunFolder(path)).started:
            with contextlib.suppress(OSError):
                path.rmdir()  # Hydra made it, and it is empty
        elif isinstance(error, KeyboardInterrupt | OSError | OutageError):
            warn(f"Stopped. Continue with: {resume_command(folder.path)}")
        raise
    say(f"\nResults are in {shown(path)}")
    if (path / "report.html").exists():
        say(f"  Report:   {shown(path / 'report.html')}")
    if (path / "model.json").exists():
        model = shown(path / "model.json")
        say(f"  Explain:  rbfmo explain {model}")
        say(f"  Predict:  rbfmo predict {model} FILE")
        say(f"  Export:   rbfmo export {model} --to excel --output model.xlsx")
    if not (summary := RunFolder(path).summary()).get("logged"):
        say(f"  Log it:   {resume_command(path)}")
    elif summary["mlflow_run_id"]:
        say("  MLflow:   rbfmo ui")
    return score


def _end_sweep(path: Path, opened: Sweep, error: BaseException | None) -> None:
    stored = Sweep.load(path)
    assert stored is not None
    sweep = replace(opened, mlflow_parent_id=stored.mlflow_parent_id)
    unfinished = sweep.close(path, error, warn)
    for folder in unfinished:
        summary = folder.summary()
        warn(
            f"#{folder.path.name} {summary['name']}: {summary['status']}. "
            f"{summary.get('error') or ''}"
        )
    summaries = [folder.summary() for folder in run_folders(path)]
    if summaries:
        say(
            f"{len(summaries) - len(unfinished)} of {len(summaries)} runs finished. Compare them: "
            f"rbfmo compare {shown(path)}"
        )
    if error or (unfinished and not is_tuning(path)):
        warn(f"Run what is unfinished with: {resume_command(path)}")
    elif unlogged := sum(s["status"] == "finished" and not s.get("logged") for s in summaries):
        warn(f"MLflow lacks {unlogged} of the runs. Log them with: {resume_command(path)}")
    if isinstance(error, BrokenExecutor):
        raise UserError("a job's process was killed, perhaps for lack of memory")
    if unfinished and error is None:
        raise SystemExit(1)
