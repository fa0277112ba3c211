"""A formula for people to read, in the columns' names."""

from collections.abc import Mapping

from rbfmo.data.columns import Column
from rbfmo.data.schema import Schema
from rbfmo.exports.expression import FUNCTIONS, Expression, Term
from rbfmo.exports.statements import ARITHMETIC, Syntax, branches, called, joined, statements


def name_text(column: Column) -> str:
    name = column.name if column.name.isidentifier() else f"`{column.name}`"
    return f"days({name})" if column.kind == "date" else name


def to_plain(schema: Schema, results: Mapping[str, Term]) -> str:
    def category(part: Expression) -> str | None:
        match part:
            case Expression("in", [Expression(column=int(n)), *codes]):
                column = schema.inputs[n]
                labels = [label for code, label in enumerate(column.categories) if code in codes]
                return f"[{name_text(column)} = {' or '.join(labels)}]" if labels else None
        return None

    syntax = Syntax(
        {
            **ARITHMETIC,
            **{name: called(name) for name in (*FUNCTIONS, "clip", "missing")},
            "square": "{}^2".format,
            "in": lambda value, *options: f"({value} in {{{', '.join(options)}}})",
            "and": joined("and"),
            "case": branches("{1} if {0} else "),
        },
        "{:.6g}".format,
        lambda part: name_text(schema.inputs[part.column or 0]),
        longest=70,
        special=category,
    )
    assignments, texts = statements(list(results.values()), syntax)
    lines = [*(each[:2] for each in assignments), *zip(results, texts, strict=True)]
    return "\n".join(f"{name} = {text}" for name, text in lines)
