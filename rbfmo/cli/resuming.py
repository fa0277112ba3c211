"""`rbfmo resume`."""

import os
from collections.abc import Sequence
from pathlib import Path

from rbfmo.cli.commands import resume_command
from rbfmo.cli.running import run, watched
from rbfmo.errors import UserError
from rbfmo.runs import launch
from rbfmo.runs.folder import RunFolder
from rbfmo.runs.launch import Resumption
from rbfmo.runs.sweep import Sweep, is_tuning
from rbfmo.runs.tracking.store import home_of
from rbfmo.runs.trust import Trust, split_arguments


def resume(
    folder: Path,
    changes: Sequence[str],
    folders: Sequence[str],
    modules: Sequence[str],
    programs: Sequence[str],
) -> None:
    path = Path(os.path.abspath(folder))
    trust = Trust(path, [os.path.abspath(each) for each in folders], modules, programs)
    # Otherwise a worker would import from the working directory, which the folder names.
    # Any value will do, and this one tells a simulator's calls to go without it.
    os.environ["PYTHONSAFEPATH"] = os.getenv("PYTHONSAFEPATH") or "rbfmo"
    if sweep := Sweep.load(path):
        stored_folders, arguments, doubtful = split_arguments(sweep.arguments)
        if set(doubtful) - set(changes) or (stored_folders and not folders):
            raise UserError(
                f"{folder} was started with arguments that can load code. If you trust them, name "
                f"them again: {resume_command(path)}"
            )
        changes = [change for change in changes if change not in doubtful]
        resumption = Resumption(_absolute(changes), trust, extends=not is_tuning(path))
        _go_to(path, sweep.directory, sweep.mlflow_parent_id)
        named = [word for each in trust.folders[:1] for word in ("--config-dir", each)]
        run([*named, *arguments, f"hydra.sweep.dir={path}"], resumption)
    elif (stored := RunFolder(path)).started:
        resumption = Resumption(_absolute(changes), trust)
        _go_to(path, stored.job().origin.directory, stored.summary()["mlflow_run_id"])
        watched(path, lambda watcher: launch.resume(path, resumption, watcher))
    else:
        raise UserError(f"{folder} holds no run or sweep: it has no summary.json or sweep.json")


def _absolute(changes: Sequence[str]) -> list[str]:
    return [
        key + sign + (os.path.abspath(value) if key in ("data.path", "data.test_path") else value)
        for key, sign, value in (change.partition("=") for change in changes)
    ]


def _go_to(path: Path, started_in: str, run_id: str | None) -> None:
    """Relative paths and the default store belong to the working folder, wherever it is now."""
    if (home := home_of(path, run_id) or Path(started_in)).is_dir():
        os.chdir(home)
