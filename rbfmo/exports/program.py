"""All that a printer needs to know of a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rbfmo.data.schema import Schema
from rbfmo.exports.blanks import Average
from rbfmo.exports.expression import Term, columns_of

Label = str | bool | int | float


@dataclass(frozen=True)
class Program:
    """The outputs are formulas in the cells, and in the totals of `average`."""

    schema: Schema
    average: Average
    prediction: Term  # a number, or a position in `labels`
    labels: Sequence[Label] = ()
    probabilities: Sequence[Term] = ()
    reasons: Mapping[str, Term] = field(default_factory=dict)  # whole numbers

    @property
    def outputs(self) -> dict[str, Term]:
        """By the names that `rbfmo predict` gives them."""
        chances = zip(map(probability_name, self.labels), self.probabilities, strict=True)
        return {"prediction": self.prediction, **dict(chances), **self.reasons}

    @property
    def columns(self) -> list[int]:
        return sorted(columns_of(*self.outputs.values(), *self.average.summands))


def probability_name(label: Label) -> str:
    return f"probability_{label}"
