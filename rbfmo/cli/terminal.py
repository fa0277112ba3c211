"""What a person sees. Results go to stdout; progress and warnings go to stderr."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

from rbfmo.text import printable

if TYPE_CHECKING:
    import pandas as pd

    from rbfmo.reporting.display import Display
    from rbfmo.reporting.outcome import Outcome, Section

_MAX_ROWS, _MAX_COLUMNS = 20, 7
_MARK = "<- recommended"


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """As in `rbfmo ... | head`. The run goes on and saves its results, with nobody reading."""
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())
        self.quiet = True


# Markup and emoji are off, because names such as "[red]" or ":x:" come from users' tables.
out = _Console(markup=False, emoji=False, highlight=False)
err = _Console(markup=False, emoji=False, highlight=False, stderr=True)


def say(text: str, style: str | None = None) -> None:
    out.print(printable(text), style=style, soft_wrap=True)


def warn(text: str) -> None:
    err.print(printable(text), style="yellow", soft_wrap=True)


def show_table(frame: pd.DataFrame, max_rows: int = _MAX_ROWS) -> None:
    from rbfmo.reporting.display import display

    shown = display(frame)
    count, columns = len(shown.rows), _fitting_columns(shown)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, numeric in list(zip(shown.names, shown.numeric, strict=True))[:columns]:
        heading = name.replace("_", "\n", 1) if numeric else name
        table.add_column(
            printable(heading), justify="right" if numeric else "left", overflow="fold"
        )
    for row in shown.some(max_rows):
        cells = [printable(cell) for cell in shown.rows[row][:columns]]
        marked = row == shown.marked
        table.add_row(*cells, *([_MARK] if marked else []), style="bold green" if marked else None)
    out.print(table)
    if table.row_count < count or len(shown.names) > columns:
        say(
            f"({table.row_count} of {count} rows shown; the files have every row and column)", "dim"
        )


def show_sections(sections: Sequence[Section]) -> None:
    for section in sections:
        say(f"\n{section.title}", "bold")
        if section.table is not None:
            show_table(section.table, max_rows=100)
        if section.text:
            say(section.text)


def _fitting_columns(shown: Display) -> int:
    """Text can wrap, but a table of numbers loses its last columns instead."""
    if shown.marked is None or not all(shown.numeric):
        return _MAX_COLUMNS
    widths = (
        2 + max(map(len, (*name.split("_", 1), *cells)))
        for name, *cells in zip(shown.names, *shown.rows, strict=True)
    )
    fitting = sum(total + len(_MARK) <= out.width for total in accumulate(widths))
    return min(max(fitting, 2), _MAX_COLUMNS)


class Quiet:
    """Watches a job of a sweep, which gets one line when it ends."""

    def notes(self, lines: Sequence[str]) -> None:
        pass

    def progress(self, stage: str, done: int = 0, total: int | None = None) -> None:
        pass

    def outcome(self, outcome: Outcome) -> None:
        pass

    def warn(self, message: str) -> None:
        warn(message)


class Verbose(Quiet):
    """Watches a single run."""

    def __init__(self) -> None:
        columns = (
            TextColumn("{task.description}"),
            BarColumn(),
            TextColumn("{task.fields[count]}"),
            TimeElapsedColumn(),
        )
        self._bar = Progress(
            *columns,
            console=err,
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
            disable=not err.is_terminal,
        )
        self._stage: str | None = None

    def notes(self, lines: Sequence[str]) -> None:
        for line in lines:
            say(line)

    def progress(self, stage: str, done: int = 0, total: int | None = None) -> None:
        if stage != self._stage:
            self.close()
            self._stage = stage
            self._bar.add_task(stage, total=total, count="")
            self._bar.start()
        count = f"{done}/{total}" if total else ""
        self._bar.update(self._bar.task_ids[0], completed=done, count=count)

    def outcome(self, outcome: Outcome) -> None:
        self.close()
        say("")
        show_table(outcome.table)
        show_sections([*outcome.highlights, *outcome.findings()])

    def close(self) -> None:
        if self._stage:
            self._bar.remove_task(self._bar.task_ids[0])
            self._stage = None
            if not self._bar.disable:
                self._bar.stop()
