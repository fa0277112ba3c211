"""A table's column as numbers, read as the schema says.

The other cells of a file never change a cell's value. They can only show that the file is written
in another way than training was, and then a cell that reads in two ways is refused.
"""

import numpy as np
import pandas as pd
from pandas.api import types

from rbfmo.arrays import Array
from rbfmo.data.cells import Convention, category_key, read_cell
from rbfmo.data.columns import Column
from rbfmo.data.patterns import Cells, as_cells, as_numbers, as_text, matches
from rbfmo.data.styles import OTHER, date_style, own_decimal, reads_two_ways, shown_decimal
from rbfmo.data.table import Table
from rbfmo.errors import UserError

_LARGEST = 1e150  # its square is still a float


def encode_column(table: Table, name: str, column: Column, *, strict: bool = False) -> Array:
    """With `strict`, as in training, every cell must be written in the column's own way."""
    series, how = table.frame[name], column.convention
    how = how._replace(marks={*how.marks, *map(category_key, table.format.missing or ())})
    if column.kind == "text":
        if types.is_numeric_dtype(series):
            _refuse_lost_spellings(table, name, column)
        return _read(table, name, as_text(series), how)
    if column.kind == "date" and types.is_datetime64_any_dtype(series):
        epoch = pd.Timestamp(0, unit="s", tz="UTC")
        elapsed = pd.to_datetime(series, utc=True).dt.as_unit("us") - epoch
        return (elapsed.dt.total_seconds() / 86_400).to_numpy(float, na_value=np.nan)
    if column.kind == "date":
        cells = as_cells(series)
        return _read(table, name, cells, _for_dates(table, name, cells, column, how, strict))
    values = table.typed(name).copy()
    if (rest := np.isnan(values)).any():
        cells = as_cells(series[rest])
        how = _for_numbers(table, name, cells, column, how, strict)
        values[rest] = _numbers(table, name, cells, how)
    if (huge := np.abs(values) > _LARGEST).any():
        raise table.bad_cell(name, series.index[np.argmax(huge)], "is infinite or too large")
    return np.where(
        np.isin(values, [*column.missing, *table.format.missing_numbers]), np.nan, values
    )


def _refuse_lost_spellings(table: Table, name: str, column: Column) -> None:
    """A library that has read the codes 2.1 and 2.10 as numbers has made them one."""
    numbers = as_numbers(column.categories)
    if (unclear := table.frame[name].isin(numbers[numbers.duplicated()])).any():
        fault = "is a number, which fits several categories; read this column as text"
        raise table.bad_cell(name, unclear.idxmax(), fault)


def _numbers(table: Table, name: str, cells: Cells, how: Convention) -> Array:
    """Plain numbers are converted all at once, to the values that `read_cell` gives."""
    plain = matches(cells, rf"-?\d+(?:[{how.decimal}]\d+)?(?:e[-+]?\d+)?") & (not how.percent)
    values = np.empty(len(cells))
    values[plain] = cells[plain].str.replace(",", ".").astype("float64[pyarrow]")
    values[~plain] = _read(table, name, cells[~plain], how)
    return values


def _read(table: Table, name: str, cells: Cells, how: Convention) -> Array:
    positions, texts = pd.factorize(cells)
    values = np.empty(len(texts))
    for number, text in enumerate(texts):
        try:
            values[number] = read_cell(text, how)
        except ValueError as error:
            raise _bad(table, name, cells, text, str(error)) from None
    return values[positions]


def _for_numbers(
    table: Table, name: str, cells: Cells, column: Column, how: Convention, strict: bool
) -> Convention:
    if stated := table.format.decimal_mark:
        return how._replace(decimal=stated, thousands=OTHER[stated], strict=strict)
    unclear = cells[reads_two_ways(cells)]
    if strict or unclear.empty:
        return how._replace(strict=strict)
    marks = {mark for mark in ".," if unclear.str.contains(mark, regex=False).any()}
    if marks & {column.decimal, column.thousands}:
        clear = (shown := own_decimal(cells)) in (None, column.decimal)
    else:
        shown = shown_decimal(table, cells)
        clear = bool(shown) or (column.decimal is None and not table.semicolons)
    if not clear:
        fault = "could have decimals or thousands; set data.decimal=point or comma"
        raise _bad(table, name, cells, unclear.iloc[0], fault)
    return how._replace(decimal=shown, thousands=OTHER[shown]) if shown else how


def _for_dates(
    table: Table, name: str, cells: Cells, column: Column, how: Convention, strict: bool
) -> Convention:
    if table.format.dayfirst is not None:
        return how._replace(dayfirst=table.format.dayfirst, strict=True)
    style = date_style(cells)
    if style.unclear_year and (strict or not column.short_years):
        fault = (
            "has an unclear two-digit year; write four digits or, if the year comes last and lies "
            "in 1950 to 2049, set data.dayfirst"
        )
        raise _bad(table, name, cells, style.unclear_year, fault)
    dayfirst = style.usual if column.dayfirst is None else column.dayfirst
    if style.two_ways and None not in (dayfirst, style.dayfirst) and dayfirst != style.dayfirst:
        fault = "could have the day or the month first: this file differs from training; set "
        raise _bad(table, name, cells, style.two_ways, f"{fault}data.dayfirst")
    dayfirst = style.dayfirst if dayfirst is None else dayfirst
    return how._replace(dayfirst=dayfirst, strict=strict and dayfirst is not None)


def _bad(table: Table, name: str, cells: Cells, text: str, fault: str) -> UserError:
    return table.bad_cell(name, (cells == text).idxmax(), fault)
