"""Paths and commands, as they are printed for the user to type."""

import os
import shlex
from pathlib import Path

from rbfmo.runs.folder import RunFolder, run_folders
from rbfmo.runs.sweep import Sweep
from rbfmo.runs.trust import allowing_again, naming_again, plugins, program, split_arguments

_START = Path.cwd()  # paths are shown relative to it, also after `resume` has changed directory


def shown(path: Path) -> str:
    return shlex.quote(str(path.relative_to(_START) if path.is_relative_to(_START) else path))


def resume_command(path: Path) -> str:
    """With whatever `resume` will want to have named again."""
    if sweep := Sweep.load(path):
        folders, _, doubtful = split_arguments(sweep.arguments)
        folders = [os.path.normpath(Path(sweep.directory, folder)) for folder in folders]
        stored = [run.job().settings for run in run_folders(path)]
    else:
        job = RunFolder(path).job()
        stored, folders, doubtful = [job.settings], list(job.origin.plugin_folders), []
    targets = [name for settings in stored for name in plugins(settings)]
    programs = [named for settings in stored if (named := program(settings))]
    words = [*naming_again(targets, folders, every=bool(sweep))]
    words += allowing_again(programs, folders, path)
    pairs = dict.fromkeys(zip(words[::2], words[1::2], strict=True))
    return " ".join(
        ["rbfmo resume", shown(path), *map(shlex.join, pairs), *map(shlex.quote, doubtful)]
    )
