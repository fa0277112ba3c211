"""A table whose columns have names, but whose cells may still be text."""

import codecs
import difflib
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from pandas.api import types
from pydantic import NonNegativeInt, PositiveInt, StrictBool

from rbfmo.arrays import Array
from rbfmo.data.cells import name_key, typed_number
from rbfmo.data.patterns import Cells, as_text
from rbfmo.errors import UserError


@dataclass(frozen=True, kw_only=True)
class FileFormat:
    """How a file is written. Each is worked out from the file unless it is set."""

    sheet: str | None = None
    header: StrictBool | PositiveInt | list[str] | None = None  # whether, which row, or the names
    first_row: PositiveInt | None = None  # of the data
    footer: NonNegativeInt | None = None  # closing rows that are no data; all others are
    separator: Literal[",", ";", "|", "tab", "space"] | None = None
    decimal: Literal[".", ",", "point", "comma"] | None = None
    dayfirst: bool | None = None
    missing: list[str] | None = None  # marks for a missing cell
    encoding: str | None = None

    def __post_init__(self) -> None:
        try:
            codecs.lookup(self.encoding or "utf-8").decode(b"")[0].encode()
        except (LookupError, AttributeError, TypeError, ValueError):
            raise UserError(
                f"data.encoding: got {self.encoding!r}; allowed: names such as cp1251 or shift_jis"
            ) from None

    @property
    def decimal_mark(self) -> Literal[".", ","] | None:
        return self.decimal and ("." if self.decimal in (".", "point") else ",")

    @property
    def missing_numbers(self) -> tuple[float, ...]:
        marks = pd.Series(self.missing or [], dtype=str).str.replace(",", ".")
        return tuple(filter(np.isfinite, pd.to_numeric(marks, errors="coerce").astype(float)))


@dataclass(frozen=True)
class Expected:
    """What the caller knows of a file. It helps to find the sheet, the header and the last row."""

    names: Collection[str] = ()
    labels: Collection[str] = ()  # categories, folded: a row that has one is data
    numeric: Mapping[str, bool] = field(default_factory=dict)  # by `name_key`: numbers or dates


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame  # indexed by the row numbers that the user sees
    source: str = "the table"
    format: FileFormat = field(default_factory=FileFormat)
    notes: Sequence[str] = ()
    named: bool = True  # False: the names did not come from the file
    by_position: bool = False  # an array: its columns are those of training, in order
    holds_text: bool = True  # False: it has types, so a cell that is text is meant to be
    semicolons: bool = False  # the mark of countries that write 1.234 for a thousand and more
    headings: Mapping[str, str] = field(default_factory=dict)  # as written, where names differ

    @cached_property
    def names(self) -> list[str]:
        return [str(name) for name in self.frame.columns]

    def typed(self, name: str, rows: int | None = None) -> Array:
        """The cells that arrived as numbers, and NaN for the others."""
        series = self.frame[name].iloc[:rows]
        if types.is_numeric_dtype(series):
            return series.to_numpy(float, na_value=np.nan)
        if types.is_string_dtype(series):
            return np.full(len(series), np.nan)
        return np.array([None if type(c) is bool else typed_number(c) for c in series], float)

    def untyped(self, name: str, rows: int | None = None) -> Cells:
        return as_text(self.frame[name].iloc[:rows][np.isnan(self.typed(name, rows))])

    def lookup(self, name: str) -> str | None:
        if name in self.names:
            return name
        alike = [own for own in self.names if name_key(own) == name_key(name)]
        if len(alike) > 1:
            raise UserError(f"{self.source}: {name!r} could be any of the columns {alike}")
        return alike[0] if alike else None

    def find(self, name: str, setting: str) -> str:
        """Return the column that a setting gives by name, or by position counted from 1."""
        if (found := self.lookup(name)) is not None:
            return found
        if name.isdecimal() and 1 <= int(name) <= len(self.names):
            return self.names[int(name) - 1]
        raise UserError(f"{setting}: {self.source} has no column {name!r}{self.describe(name)}")

    def describe(self, wanted: str) -> str:
        close = difflib.get_close_matches(wanted, self.names, n=1)
        hint = f" (did you mean {close[0]!r}?)" if close else ""
        shown = ", ".join(map(repr, self.names[:30])) + (", ..." if len(self.names) > 30 else "")
        advice = (
            ""
            if self.named
            else ". It seems to have no header: set data.header=ROW, or data.header=[a,b,...]"
        )
        return f"{hint}; its columns are {shown}{advice}"

    def bad_cell(self, name: str, row: Hashable, fault: str) -> UserError:
        cell: Any = self.frame.at[row, name]
        shown = repr(cell[:60]) if isinstance(cell, str) else cell
        return UserError(f"{self.source}, row {row}, column {name!r}: {shown} {fault}")


def as_frame(X: Any) -> pd.DataFrame | None:
    """A data frame of any library, in pandas; None for anything else."""
    if isinstance(X, pd.DataFrame):
        return X
    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    return frame.to_pandas() if isinstance(frame, nw.DataFrame) else None


def as_table(X: Any) -> Table:
    """Rows are numbered from 0, as Python users count. Columns without names go by position."""
    given = as_frame(X)
    frame = (pd.DataFrame(X) if given is None else given).reset_index(drop=True)
    named = all(isinstance(name, str) for name in frame.columns)
    if named and frame.columns.has_duplicates:
        raise UserError(
            f"X has more than one column called {frame.columns[frame.columns.duplicated()][0]!r}"
        )
    for position, kind in enumerate(frame.dtypes):
        if isinstance(kind, pd.PeriodDtype):
            frame.isetitem(position, frame.iloc[:, position].dt.to_timestamp())
    names = list(frame.columns) if named else [f"x{n}" for n in range(frame.shape[1])]
    frame = frame.set_axis(names, axis=1)
    return Table(frame, "X", named=named, by_position=not named, holds_text=given is None)
