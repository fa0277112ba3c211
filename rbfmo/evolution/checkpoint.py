"""A search's state as JSON. It names none of pymoo's classes, and loading it runs no code."""

from pathlib import Path
from typing import Any

from rbfmo.evolution.epoch import Record
from rbfmo.evolution.island import Island
from rbfmo.evolution.problem import SearchProblem, Solution
from rbfmo.evolution.state import Discovery, State
from rbfmo.storage import reading, stamp, write_json

VERSION = 2


def save_checkpoint(path: Path, state: State, problem: SearchProblem[Any]) -> None:
    def stored(solution: Solution[Any]) -> list[Any]:
        return [problem.encode(solution.genome), solution.objectives, solution.violation]

    data = {
        **stamp("checkpoint", VERSION),
        "islands": [{**vars(i), "members": list(map(stored, i.members))} for i in state.islands],
        "archive": list(map(stored, state.archive)),
        "reference": state.reference,
        "history": [[list(vars(r).values()) for r in records] for records in state.history],
        "discoveries": state.discoveries,
        "migrations": state.migrations,
        "seconds": state.seconds,
    }
    write_json(path, data, indent=None)


def load_checkpoint(path: Path, problem: SearchProblem[Any]) -> tuple[State, int]:
    """Return the state, and the version of the format in which it was stored."""
    with reading(path, "checkpoint", VERSION) as data:

        def solutions(stored: list[list[Any]]) -> tuple[Solution[Any], ...]:
            return tuple(
                Solution(problem.decode(g), tuple(point), excess) for g, point, excess in stored
            )

        def discovery(stored: list[Any]) -> Discovery:
            if isinstance(stored[0], list):
                return Discovery(tuple(stored[0]), *stored[1:])
            return Discovery(tuple(stored))  # version 1 has only the point

        state = State(
            islands=tuple(
                Island(**{**i, "members": solutions(i["members"])}) for i in data["islands"]
            ),
            archive=solutions(data["archive"]),
            reference=tuple(data["reference"]),
            history=tuple(tuple(Record(*values) for values in row) for row in data["history"]),
            discoveries=tuple(tuple(map(discovery, found)) for found in data["discoveries"]),
            migrations=data["migrations"],
            seconds=data["seconds"],
        )
        return state, data["format_version"]
