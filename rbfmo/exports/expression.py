"""A formula in a row's cells. It is plain data, so storing or printing one runs no code."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from rbfmo.arrays import Array

FUNCTIONS = ("exp", "log", "tanh", "asinh", "abs", "square")  # of one argument
_MOST_LOG_ODDS = 60.0  # so that no exp overflows, in single precision either
TESTS = ("<=", ">", "missing", "in", "and")
LEAVES = ("cell", "step", "total")
_FOR_BLANKS = ("floor", "mod", "pick")  # like the last two leaves, only in exports: see blanks.py
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in FUNCTIONS},
    "+": lambda *terms: sum(terms),
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "<=": np.less_equal,
    ">": np.greater,
    "clip": np.clip,
    "missing": np.isnan,
    "in": lambda value, *options: np.isin(value, options),
    "and": lambda *tests: reduce(np.logical_and, tests),
    "case": lambda *parts: np.select([t != 0 for t in parts[:-1:2]], parts[1::2], parts[-1]),
}


@dataclass(frozen=True)
class Expression:
    """Build one from `cell`, numbers, `+ - * /`, `<=`, `>`, `apply` and `case`. True is 1."""

    operation: str
    arguments: tuple[Term, ...]

    __array_ufunc__ = None  # so that a NumPy number leaves `number * expression` to us

    def __post_init__(self) -> None:
        if self.operation not in (*LEAVES, *_FOR_BLANKS, *_OPERATIONS):
            raise ValueError(f"no operation {self.operation!r}; allowed: {', '.join(_OPERATIONS)}")
        if not all(isinstance(a, Expression) or math.isfinite(a) for a in self.arguments):
            raise ValueError("a number in a formula is not finite")

    def __add__(self, other: Term) -> Expression:
        return apply("+", *(self.arguments if self.operation == "+" else [self]), other)

    def __radd__(self, other: float) -> Expression:
        return apply("+", other, self) if other else self

    def __sub__(self, other: Term) -> Expression:
        return apply("-", self, other)

    def __rsub__(self, other: float) -> Expression:
        return apply("-", other, self)

    def __mul__(self, other: Term) -> Expression:
        return apply("*", self, other)

    def __rmul__(self, other: float) -> Expression:
        return apply("*", other, self)

    def __truediv__(self, other: Term) -> Expression:
        return apply("/", self, other)

    def __rtruediv__(self, other: float) -> Expression:
        return apply("/", other, self)

    def __neg__(self) -> Expression:
        return -1 * self

    def __le__(self, other: Term) -> Expression:
        return apply("<=", self, other)

    def __gt__(self, other: Term) -> Expression:
        return apply(">", self, other)

    @property
    def column(self) -> int | None:
        """The input that this reads, if it is a cell."""
        return int(self.arguments[0]) if self.operation == "cell" else None  # type: ignore[arg-type]


Term = Expression | float


def cell(column: int) -> Expression:
    """A number, days since 1970, or a category's code. If missing or unseen, it meets no test."""
    return apply("cell", column)


def apply(operation: str, *arguments: Term) -> Expression:
    return Expression(
        operation, tuple(a if isinstance(a, Expression) else float(a) for a in arguments)
    )


def case(branches: Iterable[tuple[Expression, Term]], otherwise: Term) -> Term:
    """The value of the first branch whose test holds."""
    parts = [part for branch in branches for part in branch]
    return apply("case", *parts, otherwise) if parts else otherwise


def softmax(scores: Sequence[Term]) -> list[Term]:
    """Probabilities from their logs, which are known but for a constant."""

    def odds(score: Term, own: Term) -> Term:
        lead = score - own if isinstance(own, Expression) or own else score
        return apply("exp", apply("clip", lead, -_MOST_LOG_ODDS, _MOST_LOG_ODDS))

    return [
        1 / apply("+", 1, *(odds(score, own) for k, score in enumerate(scores) if k != n))
        for n, own in enumerate(scores)
    ]


def least(terms: Sequence[Term]) -> Term:
    """The position of the first of the smallest."""
    firsts = (
        apply("and", *(apply("<=", term, later) for later in terms[n + 1 :]))
        for n, term in enumerate(terms[:-1])
    )
    return case(zip(firsts, range(len(terms)), strict=False), len(terms) - 1)


def parts_of(*terms: Term) -> list[Expression]:
    """Every expression inside the terms, once, and after its own arguments."""
    found: dict[int, Expression] = {}
    stack = [(term, False) for term in reversed(terms)]  # chains may be too long to recurse on
    while stack:
        term, ready = stack.pop()
        if not isinstance(term, Expression) or id(term) in found:
            continue
        if ready:
            found[id(term)] = term
        else:
            stack += [(term, True), *((a, False) for a in reversed(term.arguments))]
    return list(found.values())


def rebuilt(terms: Sequence[Term], change: Callable[[Expression], Term]) -> list[Term]:
    """Change every part, from the inside out."""
    new: dict[int, Term] = {}
    for part in parts_of(*terms):
        new[id(part)] = change(apply(part.operation, *(new.get(id(a), a) for a in part.arguments)))
    return [new.get(id(term), term) for term in terms]


def substituted(terms: Sequence[Term], cells: Mapping[int, Term]) -> list[Term]:
    return rebuilt(
        terms, lambda part: part if part.column is None else cells.get(part.column, part)
    )


def columns_of(*terms: Term) -> set[int]:
    return {part.column for part in parts_of(*terms) if part.column is not None}


def thresholds_of(*terms: Term) -> dict[int, list[float]]:
    """By column, the numbers with which its cells are compared."""
    found: dict[int, list[float]] = {}
    for part in parts_of(*terms):
        match part:
            case Expression("<=" | ">", [Expression(column=int(column)), float(threshold)]):
                found.setdefault(column, []).append(threshold)
    return found


def evaluate(term: Term, values: Array) -> Array:
    """Map (rows, inputs) to one number per row."""
    if not isinstance(term, Expression):
        return np.full(len(values), term, float)
    if term.column is not None:
        return values[:, term.column]
    first, *others = term.arguments
    # A test's options stay numbers; `case` needs whole columns.
    rest = (a if term.operation == "in" else evaluate(a, values) for a in others)
    with np.errstate(all="ignore"):  # a branch that is not taken may divide by zero
        return np.asarray(_OPERATIONS[term.operation](evaluate(first, values), *rest), float)
