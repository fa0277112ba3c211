"""Standalone Python and C99, in which users' text stays text."""

import inspect
from collections import Counter
from collections.abc import Callable, Mapping
from importlib.resources import files
from typing import Any

import jinja2

from rbfmo.data import cells
from rbfmo.data.stand_ins import MAX_COMBINATIONS, MULTIPLIER
from rbfmo.exports.expression import FUNCTIONS, Expression, Term, parts_of
from rbfmo.exports.program import Program

Syntax = Mapping[str, Callable[..., str]]  # operation: its text, from that of its arguments

_LINE = 100  # characters


def _joined(operator: str) -> Callable[..., str]:
    return lambda *texts: f"({f' {operator} '.join(texts)})"


def _called(function: str) -> Callable[..., str]:
    return lambda text: f"{function}({text})"


def _case(branch: str) -> Callable[..., str]:
    def text(*parts: str) -> str:
        pairs = zip(parts[:-1:2], parts[1::2], strict=True)
        return f"({''.join(branch.format(*pair) for pair in pairs)}{parts[-1]})"

    return text


_ARITHMETIC = {operator: _joined(operator) for operator in ("+", "-", "*", "/", "<=", ">")}
_PYTHON: Syntax = {
    **_ARITHMETIC,
    **{name: _called(f"math.{name}") for name in FUNCTIONS},
    "abs": _called("abs"),
    "square": _called("_square"),
    "missing": _called("math.isnan"),
    "in": lambda value, *options: f"({value} in [{', '.join(options)}])",
    "and": _joined("and"),
    "case": _case("{1} if {0} else "),
}
_C: Syntax = {
    **_ARITHMETIC,
    **{name: _called(name) for name in FUNCTIONS},
    "/": lambda above, below: f"((double){above} / {below})",
    "abs": _called("fabs"),
    "square": lambda text: f"pow({text}, 2)",
    "missing": lambda text: f"(isnan({text}) != 0)",
    "in": lambda value, *options: f"({' || '.join(f'{value} == {o}' for o in options) or 0})",
    "and": _joined("&&"),
    "case": _case("{0} ? {1} : "),
}


def to_python(program: Program) -> str:
    return _render("model.py.jinja", program, _PYTHON)


def to_c(program: Program) -> str:
    return _render("model.c.jinja", program, _C)


def _statements(program: Program, syntax: Syntax) -> tuple[list[tuple[str, str]], list[str]]:
    """Return assignments of what is used twice or is long, and then the text of each output."""
    parts = dict.fromkeys(part for term in program.outputs.values() for part in parts_of(term))
    uses = Counter(argument for part in parts for argument in part.arguments)
    texts: dict[Expression, str] = {}
    assignments: list[tuple[str, str]] = []

    def text(term: Term) -> str:
        return texts[term] if isinstance(term, Expression) else repr(float(term))

    for part in parts:
        if part.column is not None:
            texts[part] = f"v[{part.column}]"
            continue
        texts[part] = syntax[part.operation](*map(text, part.arguments)).replace("+ -", "- ")
        if uses[part] > 1 or len(texts[part]) > _LINE:
            assignments.append((f"t{len(assignments)}", texts[part]))
            texts[part] = assignments[-1][0]
    return assignments, [text(term) for term in program.outputs.values()]


def _render(template: str, program: Program, syntax: Syntax) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(str(files(__package__) / "templates")),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(python=ascii, c=_c_string)
    assignments, outputs = _statements(program, syntax)
    constants: dict[str, Any] = {
        "cell_reader": inspect.getsource(cells).partition("import annotations\n")[2].strip(),
        "max_combinations": MAX_COMBINATIONS,
        "multiplier": MULTIPLIER,
    }
    return environment.get_template(template).render(
        program=program,
        inputs=program.schema.inputs,
        assignments=assignments,
        outputs=outputs,
        **constants,
    )


def _c_string(text: str) -> str:
    """Octal escapes for all but plain characters, so no quote, trigraph or comment can form."""
    plain = b" _-.,:;()[]<>=+%$#@!&|~^{}"
    escaped = (
        chr(b) if bytes([b]).isalnum() or b in plain else f"\\{b:03o}" for b in text.encode()
    )
    return f'"{"".join(escaped)}"'
