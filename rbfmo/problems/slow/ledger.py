"""Every evaluation of a run, on disk as soon as it ends.

The journal is the record, and is exact. `evaluations.csv` shows it, and may be opened or edited.
"""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from rbfmo.data.writer import csv_lines
from rbfmo.errors import UserError
from rbfmo.problems.slow.evaluation import Evaluation, unused
from rbfmo.problems.variables.problem import VariableProblem
from rbfmo.problems.variables.variation import Vector
from rbfmo.storage import stamp, write_file

VERSION = 1
TABLE, JOURNAL, CALLS = "evaluations.csv", "evaluations.jsonl", "calls"
PROPOSALS = "proposals.jsonl"  # the surrogate's own record, with which it goes on as if unbroken


class Ledger:
    """Without a folder, it is kept in memory. Nothing is written before `open`."""

    def __init__(self, problem: VariableProblem, folder: Path | None) -> None:
        self._problem, self.folder = problem, folder and folder.absolute()
        self._known = {_key(each.solution.genome): each for each in self._stored()}
        self._outputs: dict[str, None] = {}
        self.notes: list[str] = []

    @property
    def evaluations(self) -> list[Evaluation]:
        """The given ones, then the run's own in the order in which they were asked for."""
        return sorted(self._known.values(), key=lambda each: each.number or 0)

    @property
    def made(self) -> list[Evaluation]:
        return [each for each in self.evaluations if each.number]

    @property
    def first_result(self) -> Evaluation | None:
        return next((each for each in self._known.values() if not each.failed), None)

    @property
    def given(self) -> list[Evaluation]:
        return [each for each in self._known.values() if not each.number]

    @property
    def has_worked(self) -> bool:
        """Whether any of the run's own evaluations did."""
        return any(each.number and not each.failed for each in self._known.values())

    def __getitem__(self, genome: Vector) -> Evaluation:
        return self._known[_key(genome)]

    def start_from(self, given: Sequence[Evaluation], note: str) -> None:
        """Of rows for one point, the first that did not fail is kept."""
        for each in sorted(given, key=lambda each: each.failed):
            self._known.setdefault(_key(each.solution.genome), each)
        repeats = len(given) - len(self._known)
        self.notes.append(
            note + f" Rows that repeat a point, and count once: {repeats}." * bool(repeats)
        )

    def unknown(self, genomes: Sequence[Vector]) -> list[tuple[int, Vector]]:
        """Those to evaluate, each once, with the lowest free numbers: the same after a resume."""
        new = {key: genome for genome in genomes if (key := _key(genome)) not in self._known}
        taken = {each.number for each in self._known.values()}
        return list(zip((n for n in count(1) if n not in taken), new.values(), strict=False))

    def open(self) -> None:
        """Write both files anew, which mends a last line that a crash cut short."""
        if self.folder:
            lines = [stamp("evaluations", VERSION), *(e.to_json() for e in self.evaluations)]
            write_file(self.folder / JOURNAL, "".join(json.dumps(line) + "\n" for line in lines))
            self.show()

    def forget_calls(self) -> None:
        self._known = {key: each for key, each in self._known.items() if not each.number}
        if self.folder:
            shutil.rmtree(self.folder / CALLS, ignore_errors=True)
            (self.folder / PROPOSALS).unlink(missing_ok=True)

    def record(self, number: int, evaluation: Evaluation) -> None:
        evaluation = replace(evaluation, number=number)
        self._known[_key(evaluation.solution.genome)] = evaluation
        if not self.folder:
            return
        _append(self.folder / JOURNAL, json.dumps(evaluation.to_json()) + "\n")
        if evaluation.outputs.keys() - self._outputs.keys():
            self.show()
        else:
            with suppress(PermissionError):
                _append(self.folder / TABLE, csv_lines([self._row(evaluation)]))

    def show(self) -> None:
        """Write the whole table, in order. Excel locks a file that it has open; the run goes on."""
        if self.folder:
            with suppress(PermissionError):
                write_file(self.folder / TABLE, csv_lines(self.rows()))

    def rows(self) -> list[list[Any]]:
        """The table, with its header."""
        names = (name for each in self.evaluations for name in each.outputs)
        self._outputs = dict.fromkeys([*self._problem.objectives, *names])
        own = [self.column(n) for n in ("evaluation", "status", "seconds", "finished", "message")]
        header = [*own[:2], *self._problem.space.names, *self._outputs, *own[2:]]
        return [header, *map(self._row, self.evaluations)]

    def column(self, name: str) -> str:
        """What one of the ledger's own columns is called."""
        return unused(name, [*self._problem.space.names, *self._outputs])

    def call_folder(self, number: int) -> Path:
        assert self.folder, "a simulator is run from a config, which gives it a folder"
        return self.folder / CALLS / f"{number:04}"

    def _row(self, each: Evaluation) -> list[Any]:
        values = self._problem.space.cells(np.array(each.solution.genome, float))
        outputs = map(each.outputs.get, self._outputs)
        ending = (each.seconds, each.finished, each.message)
        return [each.number, each.status, *values, *outputs, *ending]

    def _stored(self) -> Iterator[Evaluation]:
        if not self.folder or not (path := self.folder / JOURNAL).exists():
            return
        try:
            header, *lines = map(json.loads, path.read_bytes().split(b"\n")[:-1])
            newer = header["format_version"] > VERSION
            stored = [] if newer else list(map(Evaluation.from_json, lines))
        except (ValueError, LookupError, TypeError) as error:
            raise UserError(
                f"{path} is damaged ({error}); start a new run with search.start={path.parent}"
            ) from None
        if newer:
            raise UserError(f"{path} was written by a newer rbfmo; upgrade rbfmo")
        yield from stored


def _key(genome: Vector) -> Vector:
    """A point is known again after a spreadsheet, or a logarithm, has changed its last digits."""
    return tuple(code if code == int(code) else float(f"{code:.12g}") for code in genome)


def _append(path: Path, text: str) -> None:
    with path.open("ab") as file:
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())
