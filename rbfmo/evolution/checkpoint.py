"""A search's state as JSON. It names none of pymoo's classes, and loading it runs no code."""

from dataclasses import astuple
from pathlib import Path
from typing import Any

from rbfmo.evolution.island import Island
from rbfmo.evolution.nsga2 import Record
from rbfmo.evolution.problem import Problem, Solution
from rbfmo.evolution.search import State
from rbfmo.storage import reading, stamp, write_json

VERSION = 1


def save_checkpoint(path: Path, state: State, problem: Problem[Any]) -> None:
    def stored(solution: Solution[Any]) -> list[Any]:
        return [problem.encode(solution.genome), solution.objectives, solution.violation]

    data = {
        **stamp("checkpoint", VERSION),
        "islands": [{**vars(i), "members": list(map(stored, i.members))} for i in state.islands],
        "archive": list(map(stored, state.archive)),
        "reference": state.reference,
        "history": [list(map(astuple, records)) for records in state.history],
        "discoveries": state.discoveries,
        "migrations": state.migrations,
        "seconds": state.seconds,
    }
    write_json(path, data, indent=None)


def load_checkpoint(path: Path, problem: Problem[Any]) -> State:
    with reading(path, "checkpoint", VERSION) as data:

        def solutions(stored: list[list[Any]]) -> tuple[Solution[Any], ...]:
            return tuple(
                Solution(problem.decode(g), tuple(point), excess) for g, point, excess in stored
            )

        return State(
            islands=tuple(
                Island(**{**i, "members": solutions(i["members"])}) for i in data["islands"]
            ),
            archive=solutions(data["archive"]),
            reference=tuple(data["reference"]),
            history=tuple(tuple(Record(*values) for values in row) for row in data["history"]),
            discoveries=tuple(tuple(map(tuple, points)) for points in data["discoveries"]),
            migrations=data["migrations"],
            seconds=data["seconds"],
        )
