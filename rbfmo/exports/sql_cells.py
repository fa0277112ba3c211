"""A table's cells in SQL, read as the schema says, with no database's own date functions."""

import re
from collections.abc import Collection, Iterable

from rbfmo.data.cells import MONTHS, PIVOT, zone_offset
from rbfmo.data.columns import Column

_BEFORE_1970 = 719_469  # days from the start of March in the year 0, and one


def value(column: Column) -> str:
    """A number, days since 1970 or a category's code. NULL if missing or unseen."""
    cell = _cell(column)
    if column.kind == "text":
        codes = range(len(column.categories))
        return f"CASE{''.join(f' WHEN {is_one_of(column, [n])} THEN {n}e0' for n in codes)} END"
    # A database that has read the table as text has an empty text for an empty cell.
    filled = f"CAST({cell} AS VARCHAR) <> ''"
    if gaps := [spelled for spelled, _ in column.spellings]:
        filled = f"NOT {_is_among(cell, ['', *gaps])}"
    cell = f"CASE WHEN {filled} THEN {cell} END"
    if column.kind == "date":
        return _days(cell, column)
    cell = f"CAST({cell} AS DOUBLE)"
    for wild in column.missing:
        cell = f"NULLIF({cell}, {wild!r})"
    return f"COALESCE({cell}, 0)" if column.ticks else cell


def is_one_of(column: Column, codes: Collection[object]) -> str:
    labels = [label for label, code in column.labels.items() if code in codes]
    cell, blank = _cell(column), column.convention.blank in codes
    among = _is_among(cell, [*labels, *column.gaps * blank], exact=column.exact)
    return f"({cell} IS NULL OR {among})" if blank else among


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def text(words: str) -> str:
    return "'" + words.replace("'", "''") + "'"


def _cell(column: Column) -> str:
    """Qualified, because SQLite reads a quoted name that it cannot find as a string."""
    return f"data.{identifier(column.heading or column.name)}"


def _is_among(cell: str, labels: Iterable[str], *, exact: bool = False) -> str:
    """Both sides are folded by the database, since each has its own idea of lower case."""
    fold = "{}" if exact else "LOWER({})"
    spellings = (other for label in labels for other in ([label] if exact else _spellings(label)))
    options = dict.fromkeys(fold.format(text(own.replace("  ", " "))) for own in spellings)
    folded = fold.format(f"TRIM(REPLACE(CAST({cell} AS VARCHAR), '  ', ' '))")
    return f"{folded} IN ({', '.join(options) or 'NULL'})"


def _spellings(label: str) -> list[str]:
    """A database may hold a label as a whole number, a real one, or a truth value."""
    whole = label.removesuffix(".0")
    if whole.lstrip("-").isdecimal():
        return [whole, f"{whole}.0"]
    if not label.isascii():  # SQLite's LOWER knows only A to Z
        return [label, label.lower(), label.upper(), label.title()]
    return [label, *{"true": ["1"], "false": ["0"]}.get(label.lower(), [])]


def _days(cell: str, column: Column) -> str:
    """The text `t` has one of training's layouts, or else it is ISO."""
    clock = "REPLACE(REPLACE(SUBSTR(t, 12), 'z', ''), '+00:00', '')"
    clock = f"REPLACE({clock}, '+00', '')"
    parts = [f"SUBSTR(t, {first}, {count})" for first, count in ((1, 4), (6, 2), (9, 2))]
    parts += [f"'0' || SUBSTR({clock}, {place})" for place in ("1, 2", "4, 2", "7")]
    branches = "".join(
        f"\n      WHEN t LIKE {text(re.sub('[A-Z]', '_', layout))} THEN {_in_layout(layout)}"
        for layout in column.layouts
    )
    iso = _seconds(*map(_as_number, parts))
    seconds = f"CASE{branches}\n      ELSE {iso} END" if branches else iso
    source = f"SELECT LOWER(TRIM(CAST({cell} AS VARCHAR))) AS t"
    return f"(SELECT ({seconds}) / 864e2 FROM ({source}) AS cell)"


def _in_layout(layout: str) -> str:
    def part(letter: str) -> str:
        spot = re.search(f"{letter}+", layout)
        return f"SUBSTR(t, {spot.start() + 1}, {len(spot[0])})" if spot else "0"

    year, month, day, hours, minutes, seconds = (_as_number(part(letter)) for letter in "YMDHNS")
    if layout.count("Y") == 2:
        year = f"({year} + CASE WHEN {year} < {PIVOT} THEN 2000 ELSE 1900 END)"
    if layout.count("M") == 3:
        numbers = "".join(f" WHEN '{name}' THEN {n}" for n, name in enumerate(MONTHS, start=1))
        month = f"CASE {part('M')}{numbers} END"
    if "m" in layout:  # am or pm
        hours = f"({hours} % 12 + {12 * ('pm' in layout)})"
    zone = zone_offset(next(iter(re.findall(r"[-+][0-9:]+$", layout)), "+00")).total_seconds()
    day = day if "D" in layout else "1"
    return f"{_seconds(year, month, day, hours, minutes, seconds)} - ({zone:.0f})"


def _as_number(digits: str) -> str:
    return f"CAST({digits} AS DOUBLE)"


def _seconds(year: str, month: str, day: str, hours: str, minutes: str, seconds: str) -> str:
    """Since 1970, by Hinnant's days_from_civil, whose years start in March."""
    years = f"({year} + FLOOR(({month} - 3) / 12e0))"
    leap_days = f"FLOOR({years} / 4) - FLOOR({years} / 100) + FLOOR({years} / 400)"
    months = f"FLOOR((153 * (({month} + 9) % 12) + 2) / 5e0)"
    days = f"365 * {years} + {leap_days} + {months} + {day} - {_BEFORE_1970}"
    return f"({days}) * 86400 + {hours} * 3600 + {minutes} * 60 + {seconds}"
