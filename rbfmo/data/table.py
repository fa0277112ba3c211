"""A table whose columns have names, but whose cells may still be text."""

import codecs
import difflib
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import pandas as pd
from pydantic import PositiveInt, StrictBool

from rbfmo.errors import UserError


@dataclass(frozen=True, kw_only=True)
class FileFormat:
    """How a file is written. Each is worked out from the file unless it is set."""

    sheet: str | None = None
    header: StrictBool | PositiveInt | list[str] | None = None  # whether, which row, or the names
    separator: Literal[",", ";", "|", "tab", "space"] | None = None
    decimal: Literal[".", ",", "point", "comma"] | None = None
    dayfirst: bool | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise UserError(
                f"data.encoding: got {self.encoding!r}; allowed: names such as cp1251 or shift_jis"
            ) from None


@dataclass(frozen=True)
class Expected:
    """What the caller knows of a file. It helps to find the sheet, the header and the last row."""

    names: Collection[str] = ()
    labels: Collection[str] = ()  # categories, folded: a row that has one is data


def spelling(text: object) -> str:
    """Text without the differences that a reader cannot see."""
    return " ".join(unicodedata.normalize("NFC", str(text)).replace("\u200b", "").split())


def folded(text: object) -> str:
    return unicodedata.normalize("NFKC", spelling(text)).casefold()


def name_key(name: object) -> str:
    """What is left of a column's name when case, spaces and a leading `#` are ignored."""
    return folded(name).removeprefix("# ").replace("_", "").replace(" ", "")


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame  # indexed by the row numbers that the user sees
    source: str = "the table"
    format: FileFormat = field(default_factory=FileFormat)
    notes: Sequence[str] = ()
    named: bool = True  # False: the names did not come from the file
    by_position: bool = False  # an array: its columns are those of training, in order
    usual_decimal: str | None = "."  # for `1.234` where nothing else in the file decides

    @cached_property
    def names(self) -> list[str]:
        return [str(name) for name in self.frame.columns]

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
            else ". It seems to have no header: set data.header=true, or data.header=[a,b,...]"
        )
        return f"{hint}; its columns are {shown}{advice}"

    def bad_cell(self, name: str, position: int, fault: str) -> UserError:
        cell: Any = self.frame[name].iloc[position]
        shown = repr(cell[:60]) if isinstance(cell, str) else cell
        return UserError(
            f"{self.source}, row {self.frame.index[position]}, column {name!r}: {shown} {fault}"
        )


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
