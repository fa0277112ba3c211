"""Paths and commands, as they are printed for the user to type."""

import os
import shlex
from pathlib import Path

from rbfmo.runs.folder import RunFolder, run_folders
from rbfmo.runs.sweep import Sweep
from rbfmo.runs.trust import naming_again, plugins, split_arguments

_START = Path.cwd()  # paths are shown relative to it, also after `resume` has changed directory


def shown(path: Path) -> str:
    return shlex.quote(str(path.relative_to(_START) if path.is_relative_to(_START) else path))


def resume_command(path: Path) -> str:
    """With whatever `resume` will want to have named again."""
    if sweep := Sweep.load(path):
        folders, _, doubtful = split_arguments(sweep.arguments)
        folders = [os.path.normpath(Path(sweep.directory, folder)) for folder in folders]
        targets = [name for run in run_folders(path) for name in plugins(run.job().settings)]
        words = [*naming_again(targets, folders, every=True), *doubtful]
    else:
        job = RunFolder(path).job()
        words = naming_again(plugins(job.settings), job.origin.plugin_folders)
    return " ".join(["rbfmo resume", shown(path), *map(shlex.quote, words)])
