"""Which decimal mark and which order of dates a table shows. Some cells read in two ways."""

import re
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from rbfmo.arrays import Mask
from rbfmo.data.cells import DATE, NUMBER, PIVOT, fields, spelling
from rbfmo.data.columns import Mark
from rbfmo.data.patterns import Cells, as_cells, is_value, matches, sample
from rbfmo.data.table import Table

OTHER: dict[str, Mark] = {".": ",", ",": "."}
_TWO_WAYS = r"[^\d.,]*[1-9]\d{0,2}[.,]\d{3}[^\d.,e]*"  # 1,234 and 1.234
_ISO = r"\d{4}-\d\d(?:-\d\d(?:[ t]\d\d:\d\d(?::[\d.]+)?(?:z| utc|\+00:?0*)?)?)?"
_SAMPLE_ROWS = 500


def reads_two_ways(cells: Cells) -> Mask:
    return matches(cells, _TWO_WAYS)


def own_decimal(cells: Cells, least: int = 1) -> Mark | None:
    """The mark that at least so many more cells show than the other."""
    marked = cells[cells.str.contains("[.,]").to_numpy(bool) & ~reads_two_ways(cells)]
    votes = _decimal_votes(sample(marked))
    return None if abs(votes) < least else "." if votes > 0 else ","


def shown_decimal(table: Table, cells: Cells) -> Mark | None:
    """The same, with the help of the other columns where a stray cell would decide for many."""
    if (own := own_decimal(cells, 3)) or not reads_two_ways(cells).any():
        return own or own_decimal(cells)
    columns = (as_cells(table.untyped(name, _SAMPLE_ROWS)) for name in table.names)
    votes = sum(_decimal_votes(c) for c in columns if 2 * is_value(c).sum() > len(c))
    return own_decimal(cells) if votes == 0 else "." if votes > 0 else ","


def _decimal_votes(cells: Cells) -> int:
    """Cells that only a decimal point explains, less those that only a decimal comma does."""
    return int(matches(cells, NUMBER["."]).sum()) - int(matches(cells, NUMBER[","]).sum())


class DateStyle(NamedTuple):
    dayfirst: bool | None  # as dates such as 13/04/2024 show it
    usual: bool | None  # as their look suggests
    two_ways: str | None  # a date such as 03/04/2024
    short_years: bool
    unclear_year: str | None  # a date whose century is in doubt, or that may start with its year


def date_style(cells: Cells) -> DateStyle:
    texts = cells.unique()
    parts = pd.DataFrame(
        [fields(spelling(text).lower(), DATE) for text in texts], texts, ["year", "first", "second"]
    )
    first, second = parts[["first", "second"]].dropna().astype(int).T.to_numpy()
    either = parts["first"].dropna().index.to_series()
    two_ways = either[(np.maximum(first, second) <= 12) & (first != second)]
    days, months = int((first > 12).sum()), int((second > 12).sum())
    short = parts["year"][parts["year"].astype(str).str.len() == 2].astype(int)
    straddles = all(short.between(low, low + 9).any() for low in (PIVOT - 10, PIVOT))
    year_first = matches(as_cells(short.index), r"\d\d-(?:0\d|1[0-2])-(?:[0-2]\d|3[01]).*").all()
    return DateStyle(
        dayfirst=days >= months if days or months else None,
        # Dates with points are nearly always day first.
        usual=True if len(either) and matches(as_cells(either), r"\d+\..*").all() else None,
        two_ways=next(iter(two_ways), None),
        short_years=len(short) > 0,
        unclear_year=short.index[0] if len(short) and (straddles or year_first) else None,
    )


def date_layouts(cells: Cells, dayfirst: bool | None) -> tuple[str, ...]:
    """Each way in which the dates are written, other than ISO in UTC, as in `D/MM/YYYY H:NN pm`."""
    letters = {"year": "Y", "month": "M", "day": "D", "hours": "H", "minutes": "N", "seconds": "S"}
    letters |= dict(zip(("first", "second"), "DM" if dayfirst else "MD", strict=True))
    layouts = set()
    for text in cells[~matches(cells, _ISO)].unique():
        text = spelling(text).lower()
        for match in islice(filter(None, (re.fullmatch(pattern, text) for pattern in DATE)), 1):
            layout = list(re.sub("[a-z]", "_", text))
            for name, part in match.groupdict().items():
                if part:
                    shown = letters[name] * len(part) if name in letters else part
                    layout[slice(*match.span(name))] = shown
            layouts.add("".join(layout))
    return tuple(sorted(layouts))
