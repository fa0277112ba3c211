"""What kind each column is, and its cells as numbers.

Dates become days since 1970, and categories their position in `Column.categories`.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api import types

from rbfmo.arrays import Array
from rbfmo.data import cells as parse
from rbfmo.data import dates
from rbfmo.data.table import Table, folded, spelling
from rbfmo.errors import UserError

Kind = Literal["number", "date", "text"]

UNSEEN = -1.0  # the code of a category that the column does not list; a missing cell is NaN
_LARGEST = 1e150  # its square is still a float
_FEW_VALUES = 5  # as in a flag or a code, whose mean is a value that no row has
_STYLE_SAMPLE = 5_000  # rows that decide between a decimal point and a decimal comma


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    low: float | None = None  # the range seen in training, of numbers and dates
    high: float | None = None
    categories: tuple[str, ...] = ()
    ordered: bool = False
    decimal_comma: bool = False  # in training; then `1.234` in another file is not taken for 1.234
    missing: tuple[float, ...] = ()  # wild values of training, which count as missing from then on
    # For categories and for numbers with few values: each value, and its share of the rows.
    shares: tuple[tuple[float, float], ...] = ()

    def holding(self, values: Array) -> "Column":
        """Return the column with the range and the shares of these training values."""
        levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        column = self
        if self.kind != "text" and len(levels):
            column = replace(column, low=float(levels[0]), high=float(levels[-1]))
        if self.kind == "text" or len(levels) <= _FEW_VALUES:
            shares = zip(levels.tolist(), (counts / counts.sum()).tolist(), strict=True)
            column = replace(column, shares=tuple(shares))
        return column


def category_key(label: object) -> str:
    """Case, spaces and a final full stop do not matter, and 2.0 is 2."""
    text = folded(label).rstrip(".") or folded(label)
    return text[:-2] if text.endswith((".0", ",0")) and text[:-2].lstrip("-").isdecimal() else text


class Parser:
    """Reads the columns of one table."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._with_commas: set[str] = set()

    def kind(self, name: str) -> Kind:
        series = self.table.frame[name]
        if types.is_datetime64_any_dtype(series):
            return "date"
        if types.is_bool_dtype(series) or isinstance(series.dtype, pd.CategoricalDtype):
            return "text"
        if types.is_numeric_dtype(series):
            return "number"
        cells = parse.as_cells(series)
        cells = cells[~parse.is_missing(cells, among_numbers=True)]
        values = parse.is_value(cells)
        words = cells[~values]
        # A scale such as 2, 3, 4, "more" has few labels, and uses its words often.
        often = len(words) >= max(3, 0.05 * len(cells))
        is_scale = often and cells.nunique() <= min(20, len(cells) / 4)
        if 2 * len(words) > len(cells) or is_scale or (cells.empty and self._labels(name)):
            return "text"
        return "date" if 2 * parse.is_date(cells).sum() > values.sum() else "number"

    def learn(self, name: str, kind: Kind, order: Sequence[str] = ()) -> tuple[Column, Array]:
        """Describe a training column, and return its values."""
        if kind != "text":
            values = self.values(name, Column(name, kind))
            return Column(name, kind, decimal_comma=name in self._with_commas), values
        dtype = self.table.frame[name].dtype
        if not order and isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
            order = [str(label) for label in dtype.categories]
        column = Column(
            name, kind, categories=tuple(order or self._labels(name)), ordered=bool(order)
        )
        values = self.values(name, column)
        if (values == UNSEEN).any():
            raise self.table.bad_cell(
                name, int(np.argmax(values == UNSEEN)), "is not listed in data.ordered"
            )
        return column, values

    def values(self, name: str, column: Column) -> Array:
        series = self.table.frame[name]
        if column.kind == "text":
            return _codes(series, column.categories)
        if column.kind == "date" and types.is_datetime64_any_dtype(series):
            return dates.days_since_1970(series)
        if column.kind == "number" and types.is_numeric_dtype(series):
            values = series.to_numpy(float, na_value=np.nan)
        else:
            cells = parse.as_cells(series)
            values = (
                self._dates(name, cells)
                if column.kind == "date"
                else self._numbers(name, cells, column)
            )
            if (bad := np.isnan(values) & ~parse.is_missing(cells, among_numbers=True)).any():
                raise self.table.bad_cell(
                    name,
                    int(np.argmax(bad)),
                    f"is not a {column.kind}, as the rest of the column is. Correct or empty the "
                    "cell (a column of labels is listed in data.categorical)",
                )
        if (huge := np.abs(values) > _LARGEST).any():
            raise self.table.bad_cell(name, int(np.argmax(huge)), "is infinite or too large")
        return np.where(np.isin(values, column.missing), np.nan, values)

    def merged_labels(self, name: str, column: Column) -> str:
        """An example of two spellings that were read as one category, if there are any."""
        first: dict[str, str] = {}
        cells = parse.as_cells(self.table.frame[name] if column.kind == "text" else [])
        for label in map(spelling, cells[~parse.is_missing(cells)].unique()):
            if (other := first.setdefault(category_key(label), label)) != label:
                return f"{other!r} and {label!r}"
        return ""

    def _labels(self, name: str) -> list[str]:
        """Each category once, in its most common spelling, in an order that ignores the rows'."""
        cells = parse.as_cells(self.table.frame[name])
        spellings: dict[str, Counter[str]] = {}
        for label, count in cells[~parse.is_missing(cells)].value_counts().sort_index().items():
            spellings.setdefault(category_key(label), Counter())[spelling(label)] += count
        return [spellings[key].most_common(1)[0][0] for key in sorted(spellings)]

    def _dates(self, name: str, cells: parse.Cells) -> Array:
        dayfirst = self.table.format.dayfirst
        if dayfirst is None and dates.years_are_unclear(cells):
            raise self.table.bad_cell(
                name,
                int(np.argmax(parse.is_date(cells))),
                "has an unclear two-digit year; write four digits or, if the year comes last and "
                "lies in 1950 to 2049, set data.dayfirst",
            )
        if dayfirst is None and (dayfirst := dates.day_comes_first(cells)) is None:
            raise self.table.bad_cell(
                name,
                int(np.argmax(parse.is_date(cells))),
                "could have the day or the month first; "
                "set data.dayfirst=true or data.dayfirst=false",
            )
        return dates.to_days(cells, dayfirst)

    def _numbers(self, name: str, cells: parse.Cells, column: Column) -> Array:
        if (decimal := self._decimal(name, cells, column)) == ",":
            self._with_commas.add(name)
        return parse.to_numbers(cells, decimal)

    def _decimal(self, name: str, cells: parse.Cells, column: Column) -> str:
        if stated := self.table.format.decimal:
            return "." if stated in (".", "point") else ","
        own = _decimal_votes(cells)
        unclear = parse.reads_two_ways(cells)
        if abs(own) < unclear.sum():  # a stray cell must not decide for the unclear ones
            own = self._file_votes or own
        if own == 0 and unclear.any():
            commas = unclear & cells.str.contains(",", regex=False).to_numpy(bool)
            if self.table.usual_decimal is None or column.decimal_comma or commas.any():
                raise self.table.bad_cell(
                    name,
                    int(np.argmax(commas if commas.any() else unclear)),
                    "could have decimals or thousands; "
                    "set data.decimal=point or data.decimal=comma",
                )
        return "," if own < 0 else "."

    @cached_property
    def _file_votes(self) -> int:
        frame = self.table.frame.iloc[:_STYLE_SAMPLE]
        columns = (parse.as_cells(frame[name]) for name in frame)
        return sum(_decimal_votes(cells) for cells in columns if parse.is_value(cells).mean() > 0.5)


def _decimal_votes(cells: parse.Cells) -> int:
    """Cells that only a decimal point explains, less those that only a decimal comma does."""
    return int(parse.is_number(cells, ".").sum()) - int(parse.is_number(cells, ",").sum())


def _codes(series: pd.Series, categories: Sequence[str]) -> Array:
    cells = parse.as_cells(series)
    known = {category_key(label): float(code) for code, label in enumerate(categories)}
    if len(known) < len(categories):
        raise UserError(f"the categories {list(categories)} repeat, if case and spaces are ignored")
    positions, labels = pd.factorize(cells)
    absent = np.where(parse.is_missing(pd.Series(labels)), np.nan, UNSEEN)
    codes = [
        known.get(category_key(label), other) for label, other in zip(labels, absent, strict=True)
    ]
    return np.array(codes, float)[positions]
