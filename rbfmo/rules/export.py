"""A rule list as standalone Python or standard SQL."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rbfmo.data.columns import Column
from rbfmo.rules.conditions import Condition, moment
from rbfmo.tabular.source_code import render

if TYPE_CHECKING:
    from rbfmo.rules.model import RuleModel


def to_python(model: RuleModel) -> str:
    rules = [
        (
            " and ".join(_python(c, model.schema.inputs[c.column]) for c in rule.conditions),
            model.classes[rule.label],
        )
        for rule in model.rules
    ]
    return render(__package__, "rules.py.jinja", model, rules=rules)


def _python(condition: Condition, column: Column) -> str:
    cell = f"v[{condition.column}]"
    if column.kind == "text":
        return f"{cell} in {condition.codes(column)}"
    return f"{cell} is not None and {cell} {condition.test} {condition.value!r}"


def to_sql(model: RuleModel) -> str:
    premises = [
        " AND ".join(_sql(c, model.schema.inputs[c.column]) for c in rule.conditions)
        for rule in model.rules[:-1]
    ]

    def case(results: list[str]) -> str:
        branches = "".join(
            f"    WHEN {p} THEN {r}\n" for p, r in zip(premises, results, strict=False)
        )
        return f"CASE\n{branches}    ELSE {results[-1]}\n  END" if premises else results[-1]

    labels = [model.classes[rule.label] for rule in model.rules]
    return (
        "-- A rule list exported by rbfmo. It reads a table or view called data, in which missing\n"
        "-- cells are NULL. The first rule that a row meets decides it.\n"
        "SELECT\n  data.*,\n  "
        f"{case([_text(x) if isinstance(x, str) else repr(x) for x in labels])} AS prediction,\n"
        f"  {case([str(n + 1) for n in range(len(labels))])} AS rule\nFROM data;\n"
    )


def _sql(condition: Condition, column: Column) -> str:
    # Qualified, because SQLite reads a quoted name that it cannot find as a string.
    cell = 'data."' + column.name.replace('"', '""') + '"'
    if column.kind == "number":
        return f"{cell} {condition.test} {condition.value!r}"
    if column.kind == "date":
        iso = f"REPLACE(CAST({cell} AS VARCHAR), 'T', ' ')"
        return f"{iso} {condition.test} {_text(moment(condition.value))}"
    labels = [column.categories[code] for code in condition.codes(column)]
    spellings = dict.fromkeys(spelling for label in labels for spelling in _spellings(label))
    options = ", ".join(f"LOWER({_text(spelling)})" for spelling in spellings) or "NULL"
    return f"LOWER(TRIM(REPLACE(CAST({cell} AS VARCHAR), '  ', ' '))) IN ({options})"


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
