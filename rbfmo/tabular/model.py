"""A trained model that takes rows by column name."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import TypeAdapter

from rbfmo.data.columns import Array
from rbfmo.data.schema import Schema
from rbfmo.data.table import Table
from rbfmo.errors import UserError
from rbfmo.storage import stamp, write_json

VERSION = 1


@dataclass(frozen=True, eq=False)
class TableModel(ABC):
    kind: ClassVar[str]

    schema: Schema

    @property
    @abstractmethod
    def used_inputs(self) -> set[int]:
        """Positions in `schema.inputs`. The other columns need not be given."""

    @abstractmethod
    def answer(self, values: Array) -> dict[str, Any]:
        """Map encoded rows to output columns, of which the first is `prediction`."""

    @abstractmethod
    def exports(self) -> dict[str, Any]:
        """Map each language to a function that writes this model in it."""

    @abstractmethod
    def body(self) -> dict[str, Any]:
        """The model's own part of its file."""

    @classmethod
    @abstractmethod
    def from_body(cls, schema: Schema, body: dict[str, Any]) -> Self: ...

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict for a DataFrame, by column name, or for an array in the order of training."""
        return np.asarray(self.answer(self.encode(X))["prediction"])

    def predict_table(self, table: Table) -> pd.DataFrame:
        values = self.schema.encode(table, self.used_inputs)
        columns = {**self.answer(values), "warning": self.schema.warnings(values, self.used_inputs)}
        return pd.DataFrame(columns, index=table.frame.index)

    def encode(self, X: Any) -> Array:
        return self.schema.encode(as_table(X), self.used_inputs)

    def export(self, language: str) -> str:
        writers = self.exports()
        if language not in writers:
            raise UserError(
                f"--to: a {self.kind} model cannot be written as {language}; allowed: "
                f"{', '.join(writers)}"
            )
        return str(writers[language](self))

    def save(self, path: str | Path) -> None:
        write_json(Path(path), self.to_json())

    def to_json(self) -> dict[str, Any]:
        return {
            **stamp("model", VERSION),
            "kind": self.kind,
            "schema": asdict(self.schema),
            **self.body(),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls.from_body(TypeAdapter(Schema).validate_python(data["schema"]), data)


def as_table(X: Any) -> Table:
    """Rows are numbered from 0, as Python users count. Columns without names go by position."""
    frame = pd.DataFrame(X).reset_index(drop=True)
    named = all(isinstance(name, str) for name in frame.columns)
    if named and frame.columns.has_duplicates:
        raise UserError(
            f"X has more than one column called {frame.columns[frame.columns.duplicated()][0]!r}"
        )
    for position, kind in enumerate(frame.dtypes):
        if isinstance(kind, pd.PeriodDtype):
            frame.isetitem(position, frame.iloc[:, position].dt.to_timestamp())
        elif kind.kind == "m":  # durations, in days
            frame.isetitem(position, frame.iloc[:, position].dt.total_seconds() / 86_400)
    names = list(frame.columns) if named else [f"x{n}" for n in range(frame.shape[1])]
    return Table(frame.set_axis(names, axis=1), "X", named=named, by_position=not named)


def require(condition: object, what: str) -> None:
    """Check stored data. `storage.reading` reports the failure as a damaged file."""
    if not condition:
        raise ValueError(what)
