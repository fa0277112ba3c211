"""A fitted scorecard, with all that it needs to score a user's rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field
from scipy import special

from rbfmo.arrays import Array, Indices
from rbfmo.data.dataset import Rows
from rbfmo.data.stand_ins import StandIns
from rbfmo.exports.expression import Term, apply, case, evaluate, softmax
from rbfmo.families.conditions import Condition
from rbfmo.learning.model import Model
from rbfmo.learning.tasks import Classes

MOST_POINTS = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class ScorecardModel(Model):
    """The log odds of the class `positive` are `base + step * total`."""

    kind: ClassVar[str] = "scorecard"

    task: Classes
    # Each condition, and the points that a row gets for meeting it.
    items: tuple[tuple[Condition, Annotated[int, Field(ge=-MOST_POINTS, le=MOST_POINTS)]], ...]
    positive: Literal[0, 1]
    base: float
    step: float

    def __post_init__(self) -> None:
        if len(self.task.labels) != 2:
            raise ValueError("a scorecard has two classes")
        self.card()  # fails on a column, a category or a date that does not exist

    @property
    def sizes(self) -> dict[str, int]:
        return {"conditions": len(self.items)}

    @cached_property
    def stand_ins(self) -> StandIns:
        return {}  # a blank cell just meets no condition

    def expressions(self) -> Sequence[Term]:
        log_odds = self.base + self.step * self._total
        return softmax([0.0, log_odds] if self.positive else [log_odds, 0.0])

    def outputs(self, values: Array) -> Array:
        return self._at(evaluate(self._total, values))

    def decision(self) -> Term:
        """The expected costs cross at one total at most."""
        totals = self._totals
        predicted = self.task.decide(self.task.expected(self._at(totals)))
        last = totals[predicted == predicted[0]][-1]
        return case([(apply(">", self._total, last), predicted[-1])], predicted[0])

    def reason_formulas(self) -> dict[str, Term]:
        return {"points": self._total}

    def reasons(self, values: Array) -> dict[str, NDArray[Any]]:
        return {"points": evaluate(self._total, self.schema.unseen_as_missing(values)).astype(int)}

    def tally(self, rows: Rows) -> pd.DataFrame:
        table, totals = self.risks(), self.reasons(rows.inputs)["points"] - self._totals[0]
        taken = pd.Series(np.bincount(totals, rows.counts, len(table)))
        positive = np.bincount(totals, rows.counts * (rows.target == self.positive), len(table))
        table.insert(2, "observed", positive / taken)
        return table.assign(rows=np.bincount(totals, minlength=len(table)))[taken > 0]

    def card(self) -> pd.DataFrame:
        lines = [(c.describe(self.schema.inputs[c.column]), points) for c, points in self.items]
        return pd.DataFrame(lines, columns=["if", "points"])

    def risks(self) -> pd.DataFrame:
        """For each total, the probability of the class `positive`, and the prediction."""
        totals = self._totals
        predicted, chances = self.task.forecast(self.task.expected(self._at(totals)))
        return pd.DataFrame({
            "total": totals,
            "probability": chances[:, self.positive],
            "prediction": np.array(self.task.labels)[predicted.astype(int)],
        })  # fmt: skip

    def __str__(self) -> str:
        items = (f"{points:+d} if {text}" for text, points in self.card().itertuples(index=False))
        risks = (
            f"{total:>3}: {chance:.3g}, so {label}"
            for total, chance, label in self.risks().itertuples(index=False)
        )
        heading = f"The probability of {self.task.labels[self.positive]}, by total:"
        return "\n".join([*items, heading, *risks])

    @cached_property
    def _total(self) -> Term:
        inputs = self.schema.inputs
        return sum(case([(c.expression(inputs[c.column]), points)], 0) for c, points in self.items)

    @property
    def _totals(self) -> Indices:
        points = np.array([own for _, own in self.items], int)
        return np.arange(points[points < 0].sum(), points[points > 0].sum() + 1)

    def _at(self, totals: NDArray[Any]) -> Array:
        log_odds = self.base + self.step * totals
        return special.expit(np.outer(log_odds, [-1, 1] if self.positive else [1, -1]))
