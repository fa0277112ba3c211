"""One SELECT in plain SQL, as SQLite and DuckDB take it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from rbfmo.exports import sql_cells
from rbfmo.exports.expression import FUNCTIONS, Expression, Term, apply, case, columns_of, rebuilt
from rbfmo.exports.output import MARK
from rbfmo.exports.program import Label, Program
from rbfmo.exports.statements import ARITHMETIC, Syntax, branches, called, joined, statements


def _number(value: float) -> str:
    """With an exponent, since a database may take 0.1 as a decimal of few digits."""
    return f"{value!r}{'' if 'e' in repr(value) else 'e0'}".replace(".0e", "e")


_OPERATIONS: Mapping[str, Callable[..., str]] = {
    **ARITHMETIC,
    **{name: called(name.upper()) for name in (*FUNCTIONS, "floor")},
    "log": called("LN"),
    "square": lambda x: f"POWER({x}, 2)",
    "mod": joined("%"),
    "pick": lambda index, *options: (
        f"CASE {index}{''.join(f' WHEN {n} THEN {o}' for n, o in enumerate(options))} END"
    ),
    "missing": "({} IS NULL)".format,
    "in": lambda value, *options: f"({value} IN ({', '.join(options) or 'NULL'}))",
    "and": joined("AND"),
    "case": branches(" WHEN {0} THEN {1}", "CASE{} ELSE {} END"),
}


def to_sql(program: Program) -> str:
    taken = {name.casefold() for name in program.schema.positions}

    def column(name: str, term: Term) -> str:
        if name == "prediction" and program.labels:
            text = _chosen(term, [*map(_label, program.labels)], program)
        else:
            text = _formula(term, program)
        text = f"CAST({text} AS INTEGER)" if name in program.reasons else text
        while name.casefold() in taken:  # databases ignore the case of names
            name = f"model_{name}"
        taken.add(name.casefold())
        return f"{text} AS {sql_cells.identifier(name)}"

    columns = ",\n  ".join(column(*output) for output in program.outputs.items())
    return (
        f"-- {MARK}. It reads a table or view called data, whose cells are\n"
        "-- typed, or text as in training. An unseen category counts as missing.\n"
        f"SELECT\n  data.*,\n  {columns}\nFROM data;\n"
    )


def _label(label: Label) -> str:
    return sql_cells.text(label) if isinstance(label, str) else repr(label)


def _chosen(term: Term, labels: Sequence[str], program: Program) -> str:
    """The label at a position. A list of branches names its labels itself, and so can be read."""
    if isinstance(term, Expression) and term.operation == "case" and not program.average.summands:
        *parts, otherwise = term.arguments
        lines = (
            f"    WHEN {_formula(test, program, as_test=True)} "
            f"THEN {_chosen(own, labels, program)}\n"
            for test, own in zip(parts[::2], parts[1::2], strict=True)
        )
        return f"CASE\n{''.join(lines)}    ELSE {_chosen(otherwise, labels, program)}\n  END"
    if isinstance(term, Expression):
        return _OPERATIONS["pick"](_formula(term, program), *labels)
    return labels[int(term)]


def _formula(term: Term, program: Program, *, as_test: bool = False) -> str:
    """As it is, or, where parts are shared, as a query of its own that names them step by step."""
    inputs, average = program.schema.inputs, program.average
    term, steps, *summands = rebuilt([term, average.steps, *average.summands], _without_clip)

    def direct_test(part: Expression) -> str | None:
        match part:
            case Expression("in", [Expression(column=int(n)), *codes]) if inputs[n].kind == "text":
                return sql_cells.is_one_of(inputs[n], codes)
        return None

    syntax = Syntax(
        _OPERATIONS,
        _number,
        lambda part: sql_cells.value(inputs[part.column or 0]),
        longest=math.inf,
        as_number="CASE WHEN {} THEN 1e0 ELSE 0e0 END".format,
        as_test="({} <> 0)".format,
        special=direct_test,
    )
    if not summands and not (plain := statements([term], syntax, tests=as_test)).assignments:
        return plain.results[0]
    syntax = replace(syntax, leaf=_named_leaf, special=lambda part: None)
    used = sorted(columns_of(term, *summands))
    cells = ", ".join(f"{sql_cells.value(inputs[n])} AS v{n}" for n in used)
    queries = [f"SELECT {cells or 1}"]
    if summands:
        count = _then(queries, [steps], replace(syntax, name="n{}".format))[0]
        numbers = ", ".join(f"({step})" for step in range(average.most_steps))
        queries.append(
            f"SELECT * FROM q{len(queries) - 1}, (WITH s (step) AS (VALUES {numbers}) "
            f"SELECT * FROM s) AS steps WHERE step < {count}"
        )
        sums = _then(queries, summands, replace(syntax, name="s{}".format))
        totals = ", ".join(f"SUM({text}) AS total{n}" for n, text in enumerate(sums))
        queries.append(f"SELECT {totals} FROM q{len(queries) - 1}")
    result = _then(queries, [term], syntax)[0] + " <> 0" * as_test
    # Otherwise DuckDB pastes the queries into each other, which can take it a minute.
    named = ",\n".join(f"    q{n} AS MATERIALIZED ({query})" for n, query in enumerate(queries))
    return f"(WITH\n{named}\n    SELECT {result} FROM q{len(queries) - 1})"


def _without_clip(part: Expression) -> Term:
    """Databases differ in their words for the least and the greatest."""
    if part.operation != "clip":
        return part
    x, low, high = part.arguments
    return case([(apply("<=", x, low), low), (apply(">", x, high), high)], x)


def _named_leaf(part: Expression) -> str:
    prefix = {"cell": "v", "total": "total"}.get(part.operation)
    return f"{prefix}{part.arguments[0]:.0f}" if prefix else "step"


def _then(queries: list[str], terms: Sequence[Term], syntax: Syntax) -> list[str]:
    """Add a query for each level of the terms' parts, and return the terms' texts."""
    assignments, results = statements(terms, syntax)
    level = attrgetter("level")
    for _, alike in groupby(sorted(assignments, key=level), level):
        columns = "".join(f",\n      {text} AS {name}" for name, text, _ in alike)
        queries.append(f"SELECT *{columns}\n      FROM q{len(queries) - 1}")
    return results
