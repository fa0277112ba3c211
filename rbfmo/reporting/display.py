"""A table as text, rounded for reading. Pages and the terminal both show this."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api import types


@dataclass(frozen=True)
class Display:
    names: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    marked: int | None  # the recommended row

    def some(self, most: int) -> list[int]:
        """The positions of evenly spread rows, and of the marked one."""
        spread = np.linspace(0, len(self.rows) - 1, min(most, len(self.rows))).round().astype(int)
        return sorted({*spread.tolist(), *([] if self.marked is None else [self.marked])})


def display(table: pd.DataFrame) -> Display:
    marked = None
    if "recommended" in table and types.is_bool_dtype(table["recommended"]):
        marked = next(iter(np.flatnonzero(table["recommended"]).tolist()), None)
        table = table.drop(columns="recommended")
    return Display(
        names=[str(name) for name in table.columns],
        numeric=[types.is_numeric_dtype(kind) for kind in table.dtypes],
        rows=[[_cell(value) for value in row] for row in table.itertuples(index=False)],
        marked=marked,
    )


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return "" if value is None or value is pd.NA else str(value)
    if np.isnan(value):
        return ""
    return (
        f"{value:.0f}"
        if 1e3 <= abs(value) < 1e9 or (value.is_integer() and abs(value) < 1e3)
        else f"{value:#.4g}"
    )
