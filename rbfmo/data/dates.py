"""Dates, as days since 1970."""

import re
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rbfmo.arrays import Array, Mask
from rbfmo.data.cells import EITHER_ORDER_DATE, PLAIN_DATE, Cells, matches

_SHORT_YEAR = r"^(.*?\w[-/. ]\w+\.?,?[-/. ])(\d\d)\b"
_PIVOT = 50  # 49 is 2049, and 50 is 1950


def day_comes_first(cells: Cells) -> bool | None:
    """Whether dates such as 03/04/2024 start with the day; None if the column does not tell."""
    dates = cells[matches(cells, EITHER_ORDER_DATE)]
    first, second = _first_two(dates)
    if (first > 12).any() or (second > 12).any():
        return bool((first > 12).sum() >= (second > 12).sum())
    # Dates with points are day-first wherever they are used.
    return True if (first == second).all() or dates.str.match(r"\d+\.").all() else None


def years_are_unclear(cells: Cells) -> bool:
    """Two digits do not tell the century near the pivot, and 24-01-31 may start with its year."""
    short = cells[_has_short_year(cells)]
    years = short.str.extract(_SHORT_YEAR)[1].astype(int)
    straddles = (
        years.between(_PIVOT - 10, _PIVOT - 1).any() and years.between(_PIVOT, _PIVOT + 9).any()
    )
    year_first = len(short) and short.str.match(r"\d\d-(?:0\d|1[0-2])-(?:[0-2]\d|3[01])").all()
    return bool(straddles or year_first)


def to_days(cells: Cells, dayfirst: bool) -> Array:
    """NaN where a cell is no date."""
    short = _has_short_year(cells)
    cells = cells.mask(short, cells[short].str.replace(_SHORT_YEAR, _with_century, regex=True))
    days = np.full(len(cells), np.nan)
    plain, either = matches(cells, PLAIN_DATE), matches(cells, EITHER_ORDER_DATE)
    for chosen, order in ((plain, False), (either, dayfirst)):
        moments = pd.to_datetime(
            cells[chosen], format="mixed", dayfirst=order, errors="coerce", utc=True
        )
        days[chosen] = days_since_1970(moments)
    # pandas swaps day and month in silence where the stated order is impossible.
    months = _first_two(cells[either])[int(dayfirst)]
    days[np.flatnonzero(either)[months > 12]] = np.nan
    return days


def days_since_1970(moments: pd.Series) -> Array:
    epoch = pd.Timestamp(0, unit="s", tz="UTC")
    elapsed = pd.to_datetime(moments, utc=True).dt.as_unit("us") - epoch
    return (elapsed.dt.total_seconds() / 86_400).to_numpy(float, na_value=np.nan)


def moment(days: float) -> str:
    return (datetime(1970, 1, 1) + timedelta(seconds=round(days * 86_400))).isoformat(" ")


def _first_two(dates: Cells) -> NDArray[np.int64]:
    return dates.str.extract(r"^(\d+)\D(\d+)").to_numpy(int).T


def _has_short_year(cells: Cells) -> Mask:
    is_date = matches(cells, PLAIN_DATE) | matches(cells, EITHER_ORDER_DATE)
    return is_date & ~matches(cells, r"[^:]*\d{4}.*")


def _with_century(match: re.Match[str]) -> str:
    """pandas' own pivot moves with the day on which it runs."""
    return f"{match[1]}{19 if int(match[2]) >= _PIVOT else 20}{match[2]}"
