"""Looking at finished runs: `compare` and `ui`."""

import os
import sys
from pathlib import Path

from rbfmo.cli.terminal import say, show_table, warn

_ONLY_IN_FILES = ["hypervolume_iqr", "evaluations_median", "target", "reference"]  # to leave room


def compare(folder: Path, baseline: str | None) -> None:
    from rbfmo.runs.comparison.compare import compare_runs

    for section in compare_runs(folder, warn, baseline):
        say(f"\n{section.title}", "bold")
        if section.table is not None:
            show_table(section.table.drop(columns=_ONLY_IN_FILES, errors="ignore"), max_rows=40)
        say(section.text)
    say(f"\nWrote {folder / 'comparison.html'}, and beside it comparison.csv and comparison.tex")


def ui(port: int) -> None:
    from rbfmo.runs.tracking.store import ui_command

    command, page = ui_command(Path.cwd(), port)
    say(f"Starting MLflow at {page} (Ctrl-C stops it)")
    sys.stdout.flush()
    os.execv(command[0], command)
