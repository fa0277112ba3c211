"""The conditions of rules and scorecards. A missing cell or an unseen category meets none."""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import FiniteFloat, NonNegativeInt, ValidateAs

from rbfmo.arrays import Array, Mask
from rbfmo.data.columns import Column, moment
from rbfmo.exports.expression import Expression, apply, cell


class Condition(NamedTuple):
    column: NonNegativeInt
    test: Literal["<=", ">", "in"]
    # A threshold (for ordered categories, a code), or a sorted tuple of codes.
    value: Annotated[Any, ValidateAs(FiniteFloat | tuple[NonNegativeInt, ...], lambda value: value)]

    def holds(self, cells: Array, column: Column) -> Mask:
        if column.kind == "text":
            return np.isin(cells, self.codes(column))
        return cells <= self.value if self.test == "<=" else cells > self.value

    def expression(self, column: Column) -> Expression:
        if column.kind == "text":
            return apply("in", cell(self.column), *self.codes(column))
        return apply(self.test, cell(self.column), self.value)

    def codes(self, column: Column) -> list[int]:
        """The categories that meet the condition."""
        if self.test == "in":
            return list(self.value)
        return [
            n for n in range(len(column.categories)) if (n <= self.value) == (self.test == "<=")
        ]

    def opposite(self, column: Column) -> "Condition":
        if self.test == "in":
            return self._replace(
                value=tuple(n for n in range(len(column.categories)) if n not in self.value)
            )
        return self._replace(test=">" if self.test == "<=" else "<=")

    def describe(self, column: Column) -> str:
        if column.kind == "number":
            return f"{column.name} {self.test} {repr(self.value).removesuffix('.0')}"
        if column.kind == "date":
            return f"{column.name} {self.test} {str(moment(self.value)).removesuffix(' 00:00:00')}"
        labels = [_label(column.categories[code]) for code in self.codes(column)]
        if len(labels) == 1:
            return f"{column.name} = {labels[0]}"
        if self.test == "in":
            return f"{column.name} in {{{', '.join(labels)}}}"
        return (
            f"{column.name} <= {labels[-1]}"
            if self.test == "<="
            else f"{column.name} >= {labels[0]}"
        )


def _label(text: str) -> str:
    """Quoted where it could be mistaken for part of the rule."""
    return repr(text) if any(part in text for part in (",", "{", "}", " and ")) else text
