"""Scorecards as a search problem: log loss against the number of conditions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, TypeAdapter

from rbfmo.arrays import Array
from rbfmo.data.dataset import Rows
from rbfmo.errors import LimitError
from rbfmo.families.conditions import Condition
from rbfmo.families.scorecard.fitting import Card, Fitter
from rbfmo.families.scorecard.model import MOST_POINTS, ScorecardModel
from rbfmo.families.scorecard.options import category_sets, column_options
from rbfmo.learning.family import ClassFamily
from rbfmo.learning.losses import Logistic
from rbfmo.learning.made_up import Lesson
from rbfmo.learning.scores import positive_class
from rbfmo.reporting.outcome import Section

_SEARCH_ROWS, _FINAL_ROWS = 10_000, 200_000
_GENOME = TypeAdapter(Card)


@dataclass(kw_only=True, eq=False)
class Scorecards(ClassFamily[Card]):
    max_conditions: Annotated[int, Field(ge=0, le=100)] = 15
    max_points: Annotated[int, Field(ge=1, le=MOST_POINTS)] = 5  # for one condition, up or down

    objectives = ("penalised_log_loss", "conditions")

    def __post_init__(self) -> None:
        if (classes := len(self.task.labels)) != 2:
            raise LimitError(
                f"Only binary classification is supported by a scorecard, and the target has "
                f"{classes} classes; use problem=classification or problem=rules"
            )
        self.fitter = self._fitter(self.rows.at_most(_SEARCH_ROWS, self.seed))
        self._options = [
            column_options(index, column, self.fitter.inputs[:, index])
            for index, column in enumerate(self.schema.inputs)
        ]
        # A little worse than the constant, and than the limit.
        self.reference = (1.1 * self.fitter.loss.constant_error, self.max_conditions + 1.0)

    @property
    def population(self) -> int:
        return 16

    @property
    def generations(self) -> int:
        return 20

    def options(self, card: Card, columns: Sequence[int]) -> list[Condition]:
        """The conditions on these columns that the card could gain."""
        solved, found = self.fitter.solved(card), []
        for index in columns:
            column, cells = self.schema.inputs[index], self.fitter.inputs[:, index]
            found += self._options[index]
            if column.kind == "text" and not column.ordered:
                found += category_sets(index, column, cells, solved.residual * solved.design[-1])
        return [condition for condition in found if condition not in card]

    def sample(self, rng: np.random.Generator) -> Card:
        options = self._options[rng.integers(len(self._options))]
        return (options[rng.integers(len(options))],) if options else ()

    def evaluate(self, genome: Card) -> Sequence[float]:
        return self.fitter.cost(genome), len(genome)

    def violation(self, genome: Card) -> float:
        return max(0, len(genome) - self.max_conditions)

    def decode(self, data: Any) -> Card:
        return _GENOME.validate_python(data)

    def model(self, genome: Card) -> ScorecardModel:
        return self._model(genome, self._final_fitter)

    def constant(self) -> ScorecardModel:
        return self.model(())

    def can_learn(self, model: ScorecardModel) -> bool:
        return bool(model.items) and len(self.rows) <= _SEARCH_ROWS

    def taught(self, model: ScorecardModel, lesson: Lesson) -> ScorecardModel:
        inputs, answers, counts = lesson.after(self.rows, self.task)
        loss = Logistic(answers.T, counts, self.task.constant(self.rows))
        fitter = Fitter(self.schema, inputs, loss)
        return self._model(tuple(condition for condition, _ in model.items), fitter)

    def describe(self, model: ScorecardModel, checked: Rows, predicted: Array) -> list[Section]:
        label = self.task.labels[model.positive]
        text = "Add up the points of the conditions that a row meets. A missing cell meets none."
        return [
            Section("Recommended scorecard", text, model.card()),
            Section(f"The probability of {label}, by total", table=model.risks()),
        ]

    @cached_property
    def _final_fitter(self) -> Fitter:
        whole = len(self.rows) <= _SEARCH_ROWS
        return self.fitter if whole else self._fitter(self.rows.at_most(_FINAL_ROWS, self.seed))

    def _fitter(self, rows: Rows) -> Fitter:
        truth = np.ascontiguousarray(self.task.answers(rows.target).T)
        loss = Logistic(truth, rows.counts, self.task.constant(self.rows))
        return Fitter(self.schema, rows.inputs, loss)

    def _model(self, card: Card, fitter: Fitter) -> ScorecardModel:
        points, base, step = fitter.rounded(card, self.max_points)
        positive: Literal[0, 1] = 1 if positive_class(self.schema.target) else 0
        sign = 1 if positive else -1
        return ScorecardModel(
            schema=self.schema,
            task=self.task,
            items=tuple((c, sign * own) for c, own in zip(card, points, strict=True) if own),
            positive=positive,
            base=sign * base,
            step=step,
        )
