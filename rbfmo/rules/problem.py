"""Classification on a table as a search problem: cost against the number of conditions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from rbfmo.data.columns import Array
from rbfmo.data.dataset import Rows
from rbfmo.data.target import Task
from rbfmo.evolution.outcome import Outcome, Section
from rbfmo.evolution.problem import Front, Genome, Parallel
from rbfmo.rules import report, selection
from rbfmo.rules.bitsets import BitTable
from rbfmo.rules.conditions import Rule, RuleList, read_conditions
from rbfmo.rules.costs import cost_matrix
from rbfmo.rules.model import RuleModel
from rbfmo.rules.operators import add_rule, tidy
from rbfmo.rules.polish import retuned, simplified
from rbfmo.rules.training import Training
from rbfmo.tabular.problem import TableProblem

_HOLDOUT_PARTS = 5


@dataclass(kw_only=True, eq=False)
class ClassProblem(TableProblem[Genome]):
    """What the default search and the tuning paper's share."""

    task: ClassVar[Task] = "classification"

    costs: dict[Any, dict[Any, float]] = field(default_factory=dict)
    classes: list[Any] | None = None  # what `predict` returns for each class; default: its name

    def __post_init__(self) -> None:
        super().__post_init__()
        self.labels = tuple(self.classes or self.dataset.schema.target.categories)
        self.costs_matrix = cost_matrix(self.costs, self.labels)
        self.all_rows = Training(self.dataset.schema, self.dataset.train, self.costs_matrix)

    def as_model(self, rules: Sequence[Rule], bits: BitTable) -> RuleModel:
        counts = [
            bits.counts(rows)
            for rows in bits.decided(tuple(rule.conditions for rule in rules[:-1]))
        ]
        return RuleModel(self.dataset.schema, tuple(rules), np.array(counts), self.labels)

    def row_costs(self, model: RuleModel, rows: Rows) -> Array:
        return self.costs_matrix[rows.target.astype(int), model.labels(rows.inputs)]

    def report(self, outcome: Outcome) -> list[Section]:
        return report.sections(self, outcome)


@dataclass(kw_only=True, eq=False)
class RulesProblem(ClassProblem[RuleList]):
    max_conditions: Annotated[int, Field(ge=0, le=500)] = 40

    def __post_init__(self) -> None:
        super().__post_init__()
        train = self.dataset.train
        held = (
            self.dataset.parts(_HOLDOUT_PARTS, np.random.default_rng(self.seed))
            == _HOLDOUT_PARTS - 1
        )
        if not held.any():  # fewer groups than parts
            held = self.dataset.parts(2, np.random.default_rng(self.seed)) == 1
        self.held_out = train[held]
        self.training = Training(self.dataset.schema, train[~held], self.costs_matrix)
        self.objectives = ("penalised_cost", "conditions")
        self.reference = (
            self.training.bits.cost(()) + 0.01 * float(np.ptp(self.costs_matrix)),
            self.max_conditions + 1.0,
        )
        self.population = 30
        self.generations = round(np.interp(len(train), [20, 300], [20, 150]))

    def sample(self, rng: np.random.Generator) -> RuleList:
        return tidy(add_rule((), self, rng), self, rng)

    def evaluate(self, genome: RuleList) -> Sequence[float]:
        return self.training.penalised_cost(genome), sum(map(len, genome))

    def violation(self, genome: RuleList) -> float:
        return max(0, sum(map(len, genome)) - self.max_conditions)

    def decode(self, data: Any) -> RuleList:
        return tuple(map(read_conditions, data))

    def conclude(self, front: Front[RuleList], parallel: Parallel) -> Outcome:
        return selection.conclude(self, parallel(RulesProblem._finish, front.genomes))

    def _finish(self, rules: RuleList) -> selection.Candidate:
        """Try a list on the held-out rows, and then tune it to those too."""
        answers = self._labelled(rules, self.training.bits).labels(self.held_out.inputs)
        model = self._labelled(retuned(rules, self.all_rows), self.all_rows.bits)
        return selection.Candidate(model, self.held_out, answers)

    def _labelled(self, rules: RuleList, bits: BitTable) -> RuleModel:
        def premises(some: Sequence[Rule]) -> RuleList:
            return tuple(rule.conditions for rule in some)

        cost = bits.cost(rules)
        kept = premises(
            simplified(
                [Rule(rule, 0) for rule in rules if rule],
                lambda some: bits.cost(premises(some)) <= cost,
            )
        )
        return self.as_model(list(map(Rule, (*kept, ()), bits.labels(kept))), bits)
