"""Tables as CSV in which users' text stays text."""

import csv
import io
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import pandas as pd
from pandas.api import types

from rbfmo.data.patterns import as_text, is_number
from rbfmo.text import CONTROL


def to_csv(table: pd.DataFrame) -> str:
    safe = table.apply(
        lambda column: column if types.is_numeric_dtype(column) else _as_text(column)
    )
    header = _as_text(pd.Series(table.columns)).tolist()
    return safe.to_csv(index=False, header=header, lineterminator="\n")


def csv_lines(rows: Iterable[Iterable[Any]]) -> str:
    """As `to_csv`, and far quicker for a row at a time."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [cell if isinstance(cell, int | float | None) else _safe(str(cell)) for cell in row]
        for row in rows
    )
    return text.getvalue()


@lru_cache(1024)
def _safe(cell: str) -> str:
    return str(_as_text(pd.Series([cell])).iloc[0])


def _as_text(column: pd.Series) -> pd.Series:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    cells = as_text(column).str.replace(CONTROL, "\ufffd", regex=True)
    formula = cells.str.match(r"\s*[-+=@][\s\S]") & ~is_number(cells.str.strip())
    return cells.where(~formula, "'" + cells)
