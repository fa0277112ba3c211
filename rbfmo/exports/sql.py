"""Standard SQL, for models that are lists of conditions."""

import re
from collections.abc import Callable, Iterable

from rbfmo.data.cells import MONTHS, PIVOT, zone_offset
from rbfmo.data.columns import Column, moment
from rbfmo.errors import UserError
from rbfmo.exports.expression import Expression, Term
from rbfmo.exports.program import Program


def to_sql(program: Program) -> str:
    def label(code: float) -> str:
        value = program.labels[int(code)]
        return _text(value) if isinstance(value, str) else repr(value)

    columns = [
        f"{_case(term, program, label if name == 'prediction' else '{:.0f}'.format)} AS {name}"
        for name, term in program.outputs.items()
    ]
    return (
        "-- A rule list exported by rbfmo. It reads a table or view called data, whose cells are\n"
        "-- typed, or text as in training. The first rule that a row meets decides it.\n"
        "SELECT\n  data.*,\n  " + ",\n  ".join(columns) + "\nFROM data;\n"
    )


def _case(term: Term, program: Program, literal: Callable[[float], str]) -> str:
    if not isinstance(term, Expression):
        return literal(term)
    if term.operation != "case":
        raise _not_a_list()
    *parts, otherwise = term.arguments
    branches = "".join(
        f"    WHEN {_test(test, program)} THEN {_case(value, program, literal)}\n"
        for test, value in zip(parts[::2], parts[1::2], strict=True)
    )
    return f"CASE\n{branches}    ELSE {_case(otherwise, program, literal)}\n  END"


def _test(test: Term, program: Program) -> str:
    match test:
        case Expression("and", tests):
            return " AND ".join(_test(part, program) for part in tests)
        case Expression("<=" | ">" | "in" as operator, [Expression(column=int(index)), *rest]):
            column, values = program.schema.inputs[index], [v for v in rest if isinstance(v, float)]
        case _:
            raise _not_a_list()
    if values != rest or (operator == "in") != (column.kind == "text"):
        raise _not_a_list()
    # Qualified, because SQLite reads a quoted name that it cannot find as a string.
    cell = 'data."' + (column.heading or column.name).replace('"', '""') + '"'
    if column.kind == "text":
        labels = [label for label, code in column.labels.items() if code in values]
        blank = column.convention.blank in values
        among = _is_among(cell, [*labels, *column.gaps * blank], exact=column.exact)
        return f"({cell} IS NULL OR {among})" if blank else among
    if gaps := [text for text, _ in column.spellings]:
        cell = f"CASE WHEN NOT {_is_among(cell, gaps)} THEN {cell} END"
    if column.kind == "date":
        return _date_test(cell, column, operator, values[0])
    for wild in column.missing:
        cell = f"NULLIF({cell}, {wild!r})"
    return f"{f'COALESCE({cell}, 0)' if column.ticks else cell} {operator} {values[0]!r}"


def _is_among(cell: str, labels: Iterable[str], *, exact: bool = False) -> str:
    """Both sides are folded by the database, since each has its own idea of lower case."""
    fold = "{}" if exact else "LOWER({})"
    spellings = (other for label in labels for other in ([label] if exact else _spellings(label)))
    options = dict.fromkeys(fold.format(_text(text.replace("  ", " "))) for text in spellings)
    folded = fold.format(f"TRIM(REPLACE(CAST({cell} AS VARCHAR), '  ', ' '))")
    return f"{folded} IN ({', '.join(options) or 'NULL'})"


def _date_test(cell: str, column: Column, operator: str, days: float) -> str:
    """Dates are compared as ISO text, which needs none of a database's own date functions."""

    def compared(iso: str, zone: str = "+00") -> str:
        # The last 0 sorts the threshold after that very time, however the time ends.
        local = (moment(days) + zone_offset(zone)).isoformat(" ", "microseconds")
        return f"{iso} {operator} '{local}0'"

    text = f"LOWER(TRIM(CAST({cell} AS VARCHAR)))"
    otherwise = compared(f"REPLACE(REPLACE({'t' if column.layouts else text}, 't', ' '), 'z', '')")
    if not column.layouts:
        return otherwise
    branches = "".join(
        f"      WHEN t LIKE {_text(re.sub('[A-Z]', '_', layout))} THEN "
        f"{compared(_as_iso(layout), *re.findall(r'[-+][0-9:]+$', layout))}\n"
        for layout in column.layouts
    )
    return f"(SELECT CASE\n{branches}      ELSE {otherwise} END FROM (SELECT {text} AS t) AS cell)"


def _as_iso(layout: str) -> str:
    """Rearrange the text `t`, which has this layout."""
    year, month, day, hours, minutes, seconds = (
        f"{_text('0') + ' || ' if count == 1 else ''}SUBSTR(t, {layout.find(letter) + 1}, {count})"
        if (count := layout.count(letter))
        else "'00'"
        for letter in "YMDHNS"
    )
    if layout.count("Y") == 2:
        year = f"CASE WHEN {year} < '{PIVOT}' THEN '20' ELSE '19' END || {year}"
    if layout.count("M") == 3:
        numbers = "".join(f" WHEN '{name}' THEN '{n:02}'" for n, name in enumerate(MONTHS, start=1))
        month = f"CASE {month}{numbers} END"
    if "m" in layout:  # am or pm
        hour = f"{112 if 'pm' in layout else 100} + CAST({hours} AS INTEGER) % 12"
        hours = f"SUBSTR(CAST({hour} AS VARCHAR), 2)"
    return " || ".join(
        [year, "'-'", month, "'-'", day, "' '", hours, "':'", minutes, "':'", seconds]
    )


def _not_a_list() -> UserError:
    return UserError("--to: only a list of conditions can be written as sql; allowed: python")


def _spellings(label: str) -> list[str]:
    """A database may hold a label as a whole number, a real one, or a truth value."""
    whole = label.removesuffix(".0")
    if whole.lstrip("-").isdecimal():
        return [whole, f"{whole}.0"]
    if not label.isascii():  # SQLite's LOWER knows only A to Z
        return [label, label.lower(), label.upper(), label.title()]
    return [label, *{"true": ["1"], "false": ["0"]}.get(label.lower(), [])]


def _text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
