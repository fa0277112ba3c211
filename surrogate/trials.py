"""Trials, and the file that keeps them as they are asked for and as they finish."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from surrogate.errors import TuningError
from surrogate.goals import Goals, Outputs
from surrogate.space import Choice, Params, Space

VERSION = 2  # 1 has no goals and no outputs


@dataclass(frozen=True)
class Trial:
    number: int
    params: Params
    role: str  # start, given, design, proposal, repeat or descent; confirm_best or confirm_start
    seed: int  # for objectives that take one
    value: float | None = None
    error: str | None = None
    outputs: Outputs | None = None  # in the place of `value`, where the objectives have names

    @property
    def pending(self) -> bool:
        return self.value is None and self.error is None and self.outputs is None


class Journal:
    """JSON lines: a header, then a trial each time it changes. A later line replaces an earlier."""

    def __init__(self, path: Path, space: Space, goals: Goals | None) -> None:
        self._path, self._space = path, space
        described = {name: _describe(dimension) for name, dimension in space.dimensions.items()}
        self._header: dict[str, Any] = {
            "format": "surrogate study",
            "format_version": VERSION,
            "space": described,
        }
        self._header["goals"] = goals and [goals.objectives, goals.constraints]

    def open(self) -> list[Trial]:
        """Return each change of a trial so far, in order. Starts the file if there is none."""
        content = self._path.read_bytes() if self._path.exists() else b""
        if not content:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._write(self._header)
            return []
        whole = content[: content.rfind(b"\n") + 1]
        try:
            header, *lines = map(json.loads, whole.splitlines())
            if header["format_version"] > VERSION:
                raise TuningError(f"{self._path} was written by a newer version of the tuner")
            if header["space"] != self._header["space"]:
                raise TuningError(f"{self._path} holds a study of another space: {header['space']}")
            if (goals := header.get("goals")) != self._header["goals"]:
                raise TuningError(
                    f"{self._path} holds a study of other objectives or constraints: {goals}"
                )
            changes = [Trial(**{**line, "params": self._read_params(line)}) for line in lines]
            numbers = list(dict.fromkeys(trial.number for trial in changes))
            if numbers != list(range(len(numbers))):
                raise ValueError("a trial is missing")
        except TuningError:
            raise
        except (ValueError, LookupError, TypeError) as error:
            raise TuningError(f"{self._path} is damaged, or is not a study: {error}") from None
        os.truncate(self._path, len(whole))  # a crash may have cut the last line short
        return changes

    def append(self, trial: Trial) -> None:
        params = dict(trial.params)
        for name, dimension in self._space.dimensions.items():
            if isinstance(dimension, Choice) and name in params and params[name] in dimension:
                params[name] = {"option": dimension.index(params[name])}  # it may be any object
        self._write({**asdict(trial), "params": params})

    def _read_params(self, line: dict[str, Any]) -> Params:
        dimensions: Any = self._space.dimensions
        return {
            name: dimensions[name].options[value["option"]]
            if isinstance(value, dict) and "option" in value
            else value
            for name, value in line["params"].items()
        }

    def _write(self, line: dict[str, Any]) -> None:
        with self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(line, default=str) + "\n")
            file.flush()
            os.fsync(file.fileno())


def _describe(dimension: Any) -> Any:
    """As it reads back from JSON. Functions and classes go by name, since their address changes."""
    described = {"kind": type(dimension).__name__, **vars(dimension)}
    if not dimension.when:
        del described["when"]
    return json.loads(
        json.dumps(described, default=lambda o: getattr(o, "__name__", type(o).__name__))
    )
