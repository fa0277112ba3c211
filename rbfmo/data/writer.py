"""Tables as CSV in which users' text stays text."""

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


def _as_text(column: pd.Series) -> pd.Series:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    cells = as_text(column).str.replace(CONTROL, "\ufffd", regex=True)
    formula = cells.str.match(r"\s*[-+=@][\s\S]") & ~is_number(cells.str.strip())
    return cells.where(~formula, "'" + cells)
