"""Columns that a model must not learn from."""

import re

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.columns import Column
from rbfmo.data.limits import MAX_CATEGORIES
from rbfmo.errors import LimitError

FEW_LABELS = 20
# Nothing but its name tells a row's number from a year or a step.
_KEYS = {"id", "uid", "key", "pk", "rowid", "recid", "rownum", "rownames", "#"}
_COUNTERS = {
    *("index", "idx", "no", "nr", "num", "number", "row", "record", "serial", "sno", "line"),
    *("case", "obs", "observation", "entry", "item", "sample", "instance", "unnamed"),
}


def too_varied(distinct: int, rows: int) -> bool:
    """Whether so many different labels are names rather than categories."""
    return distinct == rows or distinct > max(FEW_LABELS, rows / 2)


def why_useless(column: Column, values: Array) -> str | None:
    known = values[~np.isnan(values)]
    distinct = len(np.unique(known))
    if distinct < 2:
        return "it is constant" if distinct else "it is empty"
    if column.kind == "text" and not column.ordered and too_varied(distinct, len(known)):
        return f"its text is different in almost every row ({distinct} of {len(known)})"
    if len(column.categories) > MAX_CATEGORIES:
        raise LimitError(
            f"{column.name!r} has more than the limit of {MAX_CATEGORIES:,} categories. "
            "Merge some, or list the column in data.ignore"
        )
    return None


def is_identifier(column: Column, values: Array, target: Array) -> bool:
    """Whole numbers, each of which belongs to one row or its copies, under a name that says so."""
    known = ~np.isnan(values)
    numbers = np.unique(values[known])
    if column.kind != "number" or len(numbers) < 10 or (numbers % 1).any():
        return False
    words = set(re.findall(r"[^\W\d_]+|#", re.sub("([a-z])([A-Z])", r"\1 \2", column.name).lower()))
    # "Price index" and "number of visits" are quantities, unless they count up without gaps.
    counts_up = np.median(np.diff(numbers)) == 1 and len(numbers) >= 0.9 * known.sum()
    if not (words & _KEYS or (words & _COUNTERS and counts_up)):
        return False
    rows = np.unique(values[known] + 1j * target[known])
    return len(numbers) >= 0.9 * len(rows) and len(numbers) > known.sum() / 10
