"""What the text of a cell means: nothing, a number or a date."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rbfmo.arrays import Array, Mask

Cells: TypeAlias = pd.Series  # of stripped text

# "None", "-" and the like can be real categories, so they mean "missing" only among numbers.
MISSING = ("", "?", "na", "n/a", "#n/a", "nan", "null", "<na>", "nat")
MISSING_NUMBER = (
    *MISSING,
    "none",
    "-",
    "--",
    ".",
    "\u2013",
    "\u2014",
    "n.a.",
    "n.d.",
    "missing",
    "\\n",
)

_GAP = " '\u00a0\u202f\u2009\u2019"  # also written between thousands
_SIGN, _CURRENCY = "[-+\u2212]?", "[$€£¥]?"
_TIME = r"(?:[ T,]+\d{1,2}:\d{2}(?::\d{2}(?:\.\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[-+]\d{2}:?\d{2})?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
PLAIN_DATE = (
    r"(?:19|20)\d\d-(?:0[1-9]|1[0-2])|"
    rf"(?:\d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}|"
    rf"(?:[a-z]+, )?(?:{_DAY}[- /]{_MONTH}|{_MONTH}[- /]{_DAY})"
    rf",?[- /](?:\d{{4}}|\d{{2}})){_TIME}"
)
EITHER_ORDER_DATE = rf"\d{{1,2}}[-/.]\d{{1,2}}[-/.](?:\d{{4}}|\d{{2}}){_TIME}"


def _number_pattern(decimal: str) -> str:
    gap = f"[{',' if decimal == '.' else '.'}{_GAP}]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{gap}\d{{2,3}})*{gap}\d{{3}})"
    digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?"
    amount = rf"{_CURRENCY}[ \x{{a0}}]?{_SIGN}{digits}[ \x{{a0}}]?[$€£¥%]?"
    return rf"(?:{_SIGN}{amount}|\({amount}\))"  # accountants put negative amounts in brackets


def as_cells(values: Iterable[Any] | Any) -> Cells:
    return pd.Series(values).astype("string[pyarrow]").fillna("").str.strip()


def matches(cells: Cells, pattern: str) -> Mask:
    return cells.str.fullmatch(pattern, case=False).to_numpy(bool)


def is_missing(cells: Cells, *, among_numbers: bool = False) -> Mask:
    return cells.str.lower().isin(MISSING_NUMBER if among_numbers else MISSING).to_numpy(bool)


def is_number(cells: Cells, decimal: str) -> Mask:
    return matches(cells, _number_pattern(decimal))


def is_date(cells: Cells) -> Mask:
    return matches(cells, f"(?:{PLAIN_DATE}|{EITHER_ORDER_DATE})")


def is_value(cells: Cells) -> Mask:
    return is_number(cells, ".") | is_number(cells, ",") | is_date(cells)


def reads_two_ways(cells: Cells) -> Mask:
    """`1,234` and `1.234` are numbers in both styles, a thousand times apart."""
    return is_number(cells, ".") & is_number(cells, ",") & matches(cells, ".*[.,].*")


def to_numbers(cells: Cells, decimal: str) -> Array:
    """NaN where a cell is no number. `12%` is 0.12, as a spreadsheet stores it."""
    valid = is_number(cells, decimal)
    text = cells[valid].str.replace("[\u2212(]", "-", regex=True)
    digits = text.str.replace(f"[^-+0-9eE{decimal}]", "", regex=True).str.replace(",", ".")
    digits = digits.str.replace(r"^[-+]+([-+])", r"\1", regex=True)
    digits = digits.where(~text.str.endswith("%") | digits.str.contains("[eE]"), digits + "e-2")
    numbers = np.full(len(cells), np.nan)
    numbers[valid] = digits.to_numpy(object).astype(float)
    return numbers
