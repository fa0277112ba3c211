"""What many cells look like, tested all at once. `cells` says what one of them means."""

import re
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rbfmo.arrays import Mask
from rbfmo.data.cells import DATE, DURATION, NUMBER

Cells: TypeAlias = pd.Series  # of stripped text

# "None", "-" and the like can be real categories, so they mean "missing" only among numbers.
MISSING = ("", "?", "na", "n/a", "#n/a", "nan", "null", "<na>", "nat")
_DASHES = ("-", "--", ".", "\u2013", "\u2014")
_FAILED_FORMULAS = ("#div/0!", "#value!", "#num!", "#ref!")  # a workbook's own are empty cells
MISSING_NUMBER = (*MISSING, *_DASHES, *_FAILED_FORMULAS, "none", "n.a.", "n.d.", "missing", "\\n")
_FEW = 2_000  # Arrow is quicker on more cells than this, but compiles its pattern in each call


def as_text(values: Any) -> Cells:
    return pd.Series(values).astype("string[pyarrow]").fillna("")


def as_cells(values: Any) -> Cells:
    return as_text(values).str.strip()


def matches(cells: Cells, *patterns: str) -> Mask:
    either = re.sub(r"\?P<\w+>", "?:", f"(?:{'|'.join(patterns)})")
    if len(cells) > _FEW:
        return cells.str.fullmatch(either, case=False).to_numpy(bool)
    match = re.compile(either, re.IGNORECASE | re.ASCII).fullmatch
    return np.array([match(cell) is not None for cell in cells.tolist()], bool)


def is_among(cells: Cells, marks: Iterable[str]) -> Mask:
    return cells.str.lower().isin([mark.lower() for mark in marks]).to_numpy(bool)


def is_number(cells: Cells) -> Mask:
    return matches(cells, *NUMBER.values())


def is_value(cells: Cells) -> Mask:
    return matches(cells, *NUMBER.values(), *DATE, *DURATION)


def as_numbers(labels: Iterable[str]) -> pd.Series:
    """What a data frame would make of the labels that look like numbers, by their position."""
    return pd.to_numeric(pd.Series(list(labels), dtype=object), errors="coerce").dropna()


def sample(cells: Cells, count: int = _FEW) -> Cells:
    """Evenly spaced, and enough to tell what a column is."""
    return cells.iloc[:: len(cells) // count + 1]
