"""All that a printer needs to know of a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rbfmo.data.schema import Schema
from rbfmo.data.stand_ins import StandIns
from rbfmo.exports.expression import Term, columns_of

Label = str | bool | int | float


@dataclass(frozen=True)
class Program:
    schema: Schema
    outputs: Mapping[str, Term]  # `prediction`, and then any whole numbers that explain it
    labels: Sequence[Label]  # if there are any, `prediction` is a position in them
    stand_ins: StandIns

    @property
    def columns(self) -> list[int]:
        return sorted({column for term in self.outputs.values() for column in columns_of(term)})
