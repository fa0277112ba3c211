"""Standalone Python and C99, in which users' text stays text."""

import inspect
import re
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np

from rbfmo.data import cells
from rbfmo.errors import UserError
from rbfmo.exports.expression import FUNCTIONS, Expression
from rbfmo.exports.output import MARK
from rbfmo.exports.program import Program
from rbfmo.exports.statements import ARITHMETIC, Syntax, branches, called, joined, statements

_RESOLUTION = 1e-4  # of an input's range, which a float must be able to tell apart


def _leaf(part: Expression) -> str:
    array = {"cell": "v", "total": "totals"}.get(part.operation)
    return f"{array}[{part.arguments[0]:.0f}]" if array else "step"


def _sum(*texts: str) -> str:
    return joined("+")(*texts).replace("+ -", "- ")


_PYTHON = Syntax(
    {
        **ARITHMETIC,
        **{name: called(f"math.{name}") for name in (*FUNCTIONS, "floor")},
        "abs": called("abs"),
        **{name: called(f"_{name}") for name in ("square", "clip")},
        "+": _sum,
        "mod": joined("%"),
        "pick": lambda index, *options: f"[{', '.join(options)}][int({index})]",
        "missing": called("math.isnan"),
        "in": lambda value, *options: f"({value} in [{', '.join(options)}])",
        "and": joined("and"),
        "case": branches("{1} if {0} else "),
    },
    lambda value: repr(float(value)),
    _leaf,
)


def to_python(program: Program) -> str:
    reader = inspect.getsource(cells).partition("import annotations\n")[2].strip()
    return _render("model.py.jinja", program, _PYTHON, cell_reader=reader)


def to_c(program: Program, name: str, *, float32: bool) -> str:
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        raise UserError(f"--name: got {name!r}; allowed: a letter, then letters, digits and _")
    if float32:
        _refuse_coarse_inputs(program)
    real, suffix = ("float", "f") if float32 else ("double", "")
    functions = {"abs": "fabs", "mod": "fmod"}
    functions = {own: own for own in (*FUNCTIONS, "floor")} | functions
    syntax = Syntax(
        {
            **ARITHMETIC,
            **{own: called(function + suffix) for own, function in functions.items()},
            "+": _sum,
            "square": called(f"{name}_square"),
            "clip": called(f"{name}_clip"),
            "pick": lambda index, *all: f"(const {real}[]){{{', '.join(all)}}}[(int){index}]",
            "missing": lambda text: f"(isnan({text}) != 0)",
            "in": lambda value, *all: f"({' || '.join(f'{value} == {o}' for o in all) or 0})",
            "and": joined("&&"),
            "case": branches("{0} ? {1} : "),
        },
        _single if float32 else _PYTHON.number,
        _leaf,
        as_number=f"({real}){{}}".format,
        as_test="({} != 0)".format,
    )
    return _render("model.c.jinja", program, syntax, name=name, real=real, number=syntax.number)


def _refuse_coarse_inputs(program: Program) -> None:
    for column in (program.schema.inputs[n] for n in program.columns):
        low, high = column.low or 0.0, column.high or 0.0
        if max(-low, high) * float(np.finfo(np.float32).eps) > _RESOLUTION * (high - low):
            raise UserError(
                f"--float32: {column.name!r} varies too little beside its size for single "
                "precision; subtract a constant from the column, and train again"
            )


def _single(value: float) -> str:
    if abs(value) > float(np.finfo(np.float32).max):
        raise UserError(f"--float32: the model holds {value:g}, which single precision cannot")
    return f"{np.float32(value)!s}f"


def _render(template: str, program: Program, syntax: Syntax, **constants: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(str(files(__package__) / "templates")),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(python=ascii, c=_c_string)
    return environment.get_template(template).render(
        mark=MARK,
        program=program,
        inputs=program.schema.inputs,
        summands=statements(program.average.summands, syntax),
        steps=statements([program.average.steps], syntax),
        outputs=statements([*program.outputs.values()], syntax),
        **constants,
    )


def _c_string(text: str) -> str:
    """Octal escapes for all but plain characters, so no quote, trigraph or comment can form."""
    plain = b" _-.,:;()[]<>=+%$#@!&|~^{}"
    escaped = (
        chr(b) if bytes([b]).isalnum() or b in plain else f"\\{b:03o}" for b in str(text).encode()
    )
    return f'"{"".join(escaped)}"'
