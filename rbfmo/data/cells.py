"""What one cell means. Exported Python holds this code, so it needs only the standard library."""

from __future__ import annotations

import datetime
import math
import numbers
import re
import unicodedata
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

UNSEEN = -1.0  # the code of a category that the column does not list; a missing cell is NaN

_GAP = " '\u00a0\u202f\u2009\u2019"  # also written between thousands
_SIGN = "[-+\u2212]?"


def _number_pattern(decimal: str, thousands: str) -> str:
    gap = f"[{thousands}{_GAP}]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{gap}\d{{2,3}})*{gap}\d{{3}})"
    digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?"
    amount = f"[$\u20ac\xa3\xa5]?[ \xa0]?{_SIGN}{digits}[ \xa0\u202f]?[$\u20ac\xa3\xa5%]?"
    return rf"(?:{_SIGN}{amount}|\({amount}\))"  # accountants put negative amounts in brackets


NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}  # by the decimal mark
DURATION = (
    r"(?:(?P<days>-?\d+) days?,? \+?)?(?P<minus>-)?"
    r"(?P<hours>\d+):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?",
    r"(?P<days>-?\d+) days?",
    r"(?P<minus>-)?p(?:(?P<days>\d+)d)?"
    r"t(?:(?P<hours>\d+)h)?(?:(?P<minutes>\d+)m)?(?:(?P<seconds>\d+(?:\.\d+)?)s|\b)",
)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(MONTHS)})[a-z]*\.?"
_DAY, _YEAR = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?", r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:[ t,]+(?P<hours>\d{1,2}):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|(?P<zone>[-+]\d\d(?::?\d\d)?))?)?"
)
DATE = (
    rf"(?P<year>\d{{4}})[-/.](?P<month>\d{{1,2}})[-/.](?P<day>\d{{1,2}}){_TIME}",
    rf"(?P<first>\d{{1,2}})[-/.](?P<second>\d{{1,2}})[-/.]{_YEAR}{_TIME}",
    rf"(?:[a-z]+, )?{_DAY}[- /]{_MONTH},?[- /]{_YEAR}{_TIME}",
    rf"(?:[a-z]+, )?{_MONTH}[- /]{_DAY},?[- /]{_YEAR}{_TIME}",
    r"(?P<year>(?:19|20)\d\d)-(?P<month>0[1-9]|1[0-2])",
)
PIVOT = 50  # 49 is 2049, and 50 is 1950


class Convention(NamedTuple):
    """How a column is written. With it, a cell's value depends on no other cell."""

    kind: str  # number, date or text
    known: Mapping[str, float]  # by `category_key`: each category's code, and words for yes and no
    marks: Collection[str]  # the same keys, for a missing cell
    blank: float | None = None  # the value of a missing cell, where it has one
    wild: Collection[float] = ()  # numbers that count as missing
    exact: bool = False  # case matters
    decimal: str = "."
    thousands: str | None = None
    dayfirst: bool | None = None
    percent: bool | None = None  # whether the column has percent signs
    largest: float = 0.0  # of its values, without the sign
    strict: bool = False  # refuse the other decimal mark or order of dates, even where it is clear


def read_cell(cell: Any, how: Convention) -> float:
    """A number, days since 1970, or a category's code; NaN if missing. Raises ValueError."""
    key = "" if is_blank(cell) else category_key(cell, how.exact)
    if key in how.known:
        return how.known[key]
    if key.casefold() in how.marks:
        return math.nan if how.blank is None else how.blank
    if how.kind == "text":
        return UNSEEN
    if how.kind == "date":
        return _date(spelling(cell).lower(), how)
    value = typed_number(cell)
    if value is None:
        value = _number(spelling(cell).lower(), how)
    return math.nan if value in how.wild else value


def spelling(text: object) -> str:
    """Text without the differences that a reader cannot see."""
    return " ".join(unicodedata.normalize("NFC", str(text)).replace("\u200b", "").split())


def folded(text: object) -> str:
    return unicodedata.normalize("NFKC", spelling(text)).casefold()


def name_key(name: object) -> str:
    """What is left of a column's name when case, spaces and a leading `#` are ignored."""
    return folded(name).removeprefix("# ").replace("_", "").replace(" ", "")


def category_key(label: object, exact: bool = False) -> str:
    """Case, spaces and a final full stop do not matter, and 2.0 is 2."""
    if exact:
        return spelling(label)
    text = folded(label).rstrip(".") or folded(label)
    return text[:-2] if text.endswith((".0", ",0")) and text[:-2].lstrip("-").isdecimal() else text


def is_blank(cell: Any) -> bool:
    return not isinstance(cell, str) and str(cell) in ("None", "nan", "NaN", "NaT", "<NA>")


def typed_number(cell: Any) -> float | None:
    """The value of a cell that is no text. Durations and times of day are in days."""
    if getattr(getattr(cell, "dtype", None), "kind", "") == "m":  # NumPy's duration
        cell = cell.astype("m8[us]").item()
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(datetime.date.min, cell, None) - datetime.datetime.min
    if isinstance(cell, datetime.timedelta):
        return cell.total_seconds() / 86_400
    return float(cell) if isinstance(cell, numbers.Number) else None  # type: ignore[arg-type]


def fields(text: str, patterns: Collection[str]) -> dict[str, str]:
    """The named parts of the first pattern that fits, or none."""
    for pattern in patterns:
        if match := re.fullmatch(pattern, text):
            return {name: part for name, part in match.groupdict().items() if part}
    return {}


def _number(text: str, how: Convention) -> float:
    marks = [m for m in (how.decimal if how.strict else ".,") if re.fullmatch(NUMBER[m], text)]
    if not marks:
        if parts := fields(text, DURATION):
            return _span(parts).total_seconds() / 86_400 * (-1 if "minus" in parts else 1)
        raise ValueError(
            "is not a number, as the rest of the column is. Correct or empty the cell, or list "
            "its text in data.missing (a column of labels is listed in data.categorical)"
        )
    if len(marks) == 2 and set(text) & set(".,") - {how.decimal, how.thousands}:
        raise ValueError("could have decimals or thousands; set data.decimal=point or comma")
    mark, percent = how.decimal if len(marks) == 2 else marks[0], "%" in text
    digits = re.sub(rf"[^-+\de{mark}]", "", re.sub("[\u2212(]", "-", text)).replace(",", ".")
    digits = re.sub(r"^[-+]+([-+])", r"\1", digits)
    value = float(digits + "e-2" * (percent and "e" not in digits))  # as a spreadsheet stores 12%
    if how.percent and not percent and abs(value) > (0 if how.strict else 3 * how.largest):
        raise ValueError("has no percent sign, as the rest of the column has")
    if how.percent is False and percent and (how.strict or how.largest > 3):
        raise ValueError("has a percent sign, which the rest of the column has not")
    return value


def _date(text: str, how: Convention) -> float:
    if not (parts := fields(text, DATE)):
        raise ValueError(
            "is not a date, as the rest of the column is. Correct or empty the cell, or list "
            "its text in data.missing"
        )
    day, month, year = parts.get("day", "1"), parts.get("month", ""), int(parts["year"])
    if "first" in parts:
        first, second, dayfirst = int(parts["first"]), int(parts["second"]), how.dayfirst
        if (max(first, second) > 12 or first == second) and not how.strict:
            dayfirst = first > 12
        if dayfirst is None:
            raise ValueError("could have the day or the month first; set data.dayfirst")
        day, month = map(str, (first, second) if dayfirst else (second, first))
    if len(parts["year"]) == 2:
        year += 1900 if year >= PIVOT else 2000
    if "half" in parts:
        parts["hours"] = str(int(parts["hours"]) % 12 + 12 * (parts["half"] == "pm"))
    try:
        number = int(month) if month.isdecimal() else MONTHS.index(month) + 1
        midnight = datetime.datetime(year, number, int(day))
    except ValueError:
        raise ValueError("is no day of the calendar, in the column's order") from None
    elapsed = midnight - datetime.datetime(1970, 1, 1) + _span(parts)
    return (elapsed - zone_offset(parts.get("zone", "+00"))).total_seconds() / 86_400


def _span(parts: Mapping[str, str]) -> datetime.timedelta:
    units = ("days", "hours", "minutes", "seconds")
    return datetime.timedelta(**{unit: min(float(parts.get(unit, 0)), 1e8) for unit in units})


def zone_offset(zone: str) -> datetime.timedelta:
    """Of `+02`, `+0200` or `+02:00`."""
    offset = datetime.timedelta(hours=int(zone[1:3]), minutes=int(zone[3:].lstrip(":") or 0))
    return -offset if zone[0] == "-" else offset
