"""Declared variables. A genome is one flat tuple of numbers, and the space says what they mean."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import Field, StrictBool

from rbfmo.arrays import Array, Indices
from rbfmo.config.parts import load_settings
from rbfmo.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

Kind = Literal["real", "integer", "binary", "choice", "permutation"]
Count = Annotated[int, Field(ge=1, le=100_000)]
_KINDS: tuple[Kind, ...] = ("real", "integer", "binary", "choice", "permutation")
_EXACT = 2**53  # larger whole numbers do not fit a float


@dataclass(frozen=True, kw_only=True)
class Variable:
    """One entry of `variables`: exactly one kind, as in `{real: [1, 10], log: true}`."""

    real: tuple[float, float] | None = None
    integer: tuple[int, int] | None = None
    binary: Literal[True] | None = None
    choice: Annotated[list[Any], Field(min_length=1)] | None = None
    permutation: Count | Annotated[list[Any], Field(min_length=1)] | None = None  # 0..n-1, or items
    log: StrictBool = False
    size: Count | None = None  # makes it an array of this many

    def check(self, key: str) -> None:
        if sum(getattr(self, kind) is not None for kind in _KINDS) != 1:
            raise UserError(f"{key}: needs exactly one of {', '.join(_KINDS)}")
        low, high = self.real or self.integer or (0, 1)
        if low > high:
            raise UserError(f"{key}: its bounds are swapped: {low:g} is above {high:g}")
        if not math.isfinite(high - low) or (self.integer and max(-low, high) > _EXACT):
            raise UserError(f"{key}: its bounds, {low:g} and {high:g}, are too large")
        if self.log and not (self.real and low > 0):
            raise UserError(f"{key}.log: allowed only for a real variable above 0")
        if self.size and self.permutation:
            raise UserError(f"{key}.size: a permutation has the size of its items")

    @cached_property
    def kind(self) -> Kind:
        return next(kind for kind in _KINDS if getattr(self, kind) is not None)

    @cached_property
    def items(self) -> Any:
        """What the codes of a choice or a permutation stand for."""
        given = self.choice or self.permutation or 0
        return np.arange(given) if isinstance(given, int) else np.fromiter(given, object)

    @property
    def width(self) -> int:
        return len(self.items) if self.permutation else self.size or 1

    @property
    def is_array(self) -> bool:
        return bool(self.permutation or self.size)

    @property
    def bounds(self) -> tuple[float, float]:
        """Of its codes."""
        low, high = self.real or self.integer or (0, 1 if self.binary else len(self.items) - 1)
        return (math.log(low), math.log(high)) if self.log else (low, high)

    def values(self, codes: Array) -> Any:
        if self.real and self.log:  # the bounds exactly, which exp(log(x)) would miss
            ends = [codes <= self.bounds[0], codes >= self.bounds[1]]
            return np.select(ends, self.real, np.exp(codes).clip(*self.real))
        if self.real:
            return codes
        whole = codes.astype(int)
        return whole if self.integer else whole.astype(bool) if self.binary else self.items[whole]


class Space:
    def __init__(self, declared: Mapping[str, Any], key: str = "variables") -> None:
        if not isinstance(declared, Mapping) or not declared:
            raise UserError(f"{key}: got {declared!r}; allowed: such as {{x: {{real: [0, 1]}}}}")
        self.variables: dict[str, Variable] = {}
        self._columns: dict[str, slice] = {}
        width = 0
        for name, node in declared.items():
            variable = node if isinstance(node, Variable) else _read(node, f"{key}.{name}")
            variable.check(f"{key}.{name}")
            self.variables[name] = variable
            self._columns[name] = slice(width, width := width + variable.width)
        self.by_column = [v for v in self.variables.values() for _ in range(v.width)]
        self.low, self.high = np.array([v.bounds for v in self.by_column], float).T
        kinds = np.array([v.kind for v in self.by_column])

        def of(*wanted: Kind) -> Indices:
            return np.flatnonzero(np.isin(kinds, wanted))

        self.kinds = set(kinds)
        self.numbers, self.bits, self.choices = of("real", "integer"), of("binary"), of("choice")
        self.labels, self._whole = of("binary", "choice"), of("integer", "binary", "choice")
        self.orders = [
            np.arange(width)[self._columns[name]]
            for name, variable in self.variables.items()
            if variable.permutation and variable.width > 1
        ]

    @property
    def names(self) -> list[str]:
        """One per column. Those of an array are numbered from 1."""
        return [
            f"{name}{n + 1}" if variable.is_array else str(name)
            for name, variable in self.variables.items()
            for n in range(variable.width)
        ]

    def sample(self, rng: np.random.Generator) -> Array:
        vector: Array = rng.uniform(self.low, self.high, len(self.low))
        if len(whole := self._whole):
            vector[whole] = rng.integers(self.low[whole], self.high[whole], endpoint=True)
        return self.snapped(vector[None])[0]

    def snapped(self, vectors: Array) -> Array:
        """The nearest valid vectors. Numbers stand for the permutation that sorts as they do."""
        valid = np.clip(vectors, self.low, self.high)
        valid[:, self._whole] = valid[:, self._whole].round() + 0.0  # never -0.0
        for order in self.orders:
            valid[:, order] = vectors[:, order].argsort(axis=1, kind="stable").argsort(axis=1)
        return valid

    def designs(self, vectors: Array) -> list[dict[str, Any]]:
        """Each vector as a value per variable."""
        columns = [
            v.values(vectors[:, at]) if v.is_array else v.values(vectors[:, at.start]).tolist()
            for v, at in zip(self.variables.values(), self._columns.values(), strict=True)
        ]
        return [dict(zip(self.variables, row, strict=True)) for row in zip(*columns, strict=True)]

    def cells(self, vector: Array) -> list[Any]:
        """A value per column."""
        parts = (v.values(vector[self._columns[name]]) for name, v in self.variables.items())
        return [value for part in parts for value in part.tolist()]

    def table(self, vectors: Array) -> pd.DataFrame:
        import pandas as pd  # not at the top, since every worker imports this module

        columns = [
            column
            for name, variable in self.variables.items()
            for column in variable.values(vectors[:, self._columns[name]]).T
        ]
        # Options of one type get that type. In a mix, pandas would turn None into NaN.
        typed = (c.tolist() if len(set(map(type, c))) == 1 else c for c in columns)
        return pd.DataFrame(dict(zip(self.names, typed, strict=True)))


def _read(node: Any, key: str) -> Variable:
    if isinstance(node, Mapping):
        for kind in ("real", "integer"):
            if kind in node and np.shape(node[kind]) != (2,):
                raise UserError(f"{key}.{kind}: got {node[kind]!r}; allowed: [LOW, HIGH]")
        node = {k: list(v) if isinstance(v, np.ndarray | range) else v for k, v in node.items()}
    return load_settings(Variable, node, key)
