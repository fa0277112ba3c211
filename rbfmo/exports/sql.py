"""Standard SQL, for models that are lists of conditions."""

from collections.abc import Callable

from rbfmo.data.dates import moment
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
        "-- A rule list exported by rbfmo. It reads a table or view called data, in which missing\n"
        "-- cells are NULL. The first rule that a row meets decides it.\n"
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
    cell = 'data."' + column.name.replace('"', '""') + '"'
    if column.kind == "number":
        for wild in column.missing:
            cell = f"NULLIF({cell}, {wild!r})"
        return f"{cell} {operator} {values[0]!r}"
    if column.kind == "date":
        return f"REPLACE(CAST({cell} AS VARCHAR), 'T', ' ') {operator} {_text(moment(values[0]))}"
    labels = [column.categories[int(code)] for code in values]
    spellings = dict.fromkeys(spelling for label in labels for spelling in _spellings(label))
    options = ", ".join(f"LOWER({_text(spelling)})" for spelling in spellings) or "NULL"
    return f"LOWER(TRIM(REPLACE(CAST({cell} AS VARCHAR), '  ', ' '))) IN ({options})"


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
