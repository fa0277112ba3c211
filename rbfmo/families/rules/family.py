"""Classification by rule lists as a search problem: cost against the number of conditions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field, TypeAdapter

from rbfmo.arrays import Array
from rbfmo.data.dataset import Rows
from rbfmo.evolution.problem import Genome
from rbfmo.families.rules.forest import forest_lesson
from rbfmo.families.rules.leaves import smoothed
from rbfmo.families.rules.model import RuleModel
from rbfmo.families.rules.polish import retuned, simplified
from rbfmo.families.rules.rule import Rule, RuleList
from rbfmo.families.rules.training import Training
from rbfmo.learning.family import ClassFamily
from rbfmo.learning.tasks import Forecast, log_losses
from rbfmo.reporting.outcome import Section

_RANKING = 0.6
_GENOME = TypeAdapter(RuleList)


@dataclass(kw_only=True, eq=False)
class RuleFamily(ClassFamily[Genome]):
    """What the default search and the tuning paper's share."""

    def __post_init__(self) -> None:
        lesson = None
        if self.ranking:
            lesson = forest_lesson(self.schema, self.task, self.rows, self.seed)
        self.training = Training(self.schema, self.task, self.rows, self.ranking, lesson)

    @property
    def ranking(self) -> float:
        """The weight of the log loss, beside the cost. A list that ranks learns from a forest."""
        return 0.0

    def losses(self, forecast: Forecast, target: Array) -> Array:
        costs = self.task.losses(forecast.predicted, target)
        return costs + self.ranking * log_losses(forecast.probabilities, target)

    def as_model(self, rules: Sequence[Rule]) -> RuleModel:
        bits = self.training.bits
        decided = bits.decided(tuple(rule.conditions for rule in rules[:-1]))
        counts = np.array([bits.counts(rows) for rows in decided])
        return RuleModel(
            schema=self.schema,
            task=self.task,
            rules=tuple(rules),
            counts=tuple(tuple(bits.counts(r & self.training.real).tolist()) for r in decided),
            probabilities=tuple(map(tuple, smoothed(counts, bits.leaves.all_counts).tolist())),
        )

    def estimate(self, model: RuleModel, rows: Rows, losses: Array) -> float:
        """The training cost, plus what the conditions could have gained by luck.

        Each pays its charge, and a standard error times the share of the avoidable cost that the
        list leaves. That share is near 0 on clean data, where long lists are right.
        """
        training, cost = self.training, rows.mean(losses)
        floor = rows.mean(self.task.cost_matrix.min(axis=1)[rows.target.astype(int)])
        left = (cost - floor) / (training.bits.cost(()) - floor or 1.0)
        luck = left * rows.deviation(losses) / np.sqrt(training.bits.total) * model.conditions
        return cost + training.charges([rule.conditions for rule in model.rules]) + float(luck)

    def describe(self, model: RuleModel, checked: Rows, predicted: Array) -> list[Section]:
        hits = pd.Series(predicted == checked.target).groupby(model.deciding_rule(checked.inputs))
        table = pd.DataFrame({
            "rule": np.arange(len(model.rules)) + 1,
            "if": model.premises(),
            "then": [str(self.task.labels[rule.label]) for rule in model.rules],
            "support": np.sum(model.counts, axis=1).round().astype(int),
        })  # fmt: skip
        table["probability"] = [
            own[rule.label] for own, rule in zip(model.chances, model.rules, strict=True)
        ]
        table["held-out hits"] = hits.agg(lambda hit: f"{hit.mean():.0%} of {len(hit)}").reindex(
            table.index, fill_value=""
        )
        text = "The first rule that a row meets decides it. A missing cell meets no condition."
        return [Section("Recommended rules", text, table)]


@dataclass(kw_only=True, eq=False)
class RuleLists(RuleFamily[RuleList]):
    max_conditions: Annotated[int, Field(ge=0, le=500)] = 40

    def __post_init__(self) -> None:
        super().__post_init__()
        self.objectives = ("penalised_cost", "conditions")
        # A little worse than the constant answer, and than the limit.
        self.reference = (
            self.training.bits.cost(()) + 0.01 * float(np.ptp(self.task.cost_matrix)),
            self.max_conditions + 1.0,
        )

    @property
    def ranking(self) -> float:
        """Errors alone would give a rare class no rule, since "always no" makes the fewest."""
        return 0.0 if self.costs else _RANKING

    @property
    def population(self) -> int:
        return 30

    @property
    def generations(self) -> int:
        return round(np.interp(len(self.rows), [20, 300], [20, 65]))

    def sample(self, rng: np.random.Generator) -> RuleList:
        splitter = self.training.splitter
        return ((splitter.random(int(rng.integers(len(self.schema.inputs))), rng),),)

    def evaluate(self, genome: RuleList) -> Sequence[float]:
        return self.training.penalised_cost(genome), sum(map(len, genome))

    def violation(self, genome: RuleList) -> float:
        return max(0, sum(map(len, genome)) - self.max_conditions)

    def decode(self, data: Any) -> RuleList:
        return _GENOME.validate_python(data)

    def model(self, genome: RuleList) -> RuleModel:
        def premises(some: Sequence[Rule]) -> RuleList:
            return tuple(rule.conditions for rule in some)

        bits, tuned = self.training.bits, retuned(genome, self.training)
        cost = bits.cost(tuned)
        rules = [Rule(rule, 0) for rule in tuned if rule]
        kept = premises(simplified(rules, lambda some: bits.cost(premises(some)) <= cost))
        return self.as_model(list(map(Rule, (*kept, ()), bits.labels(kept))))

    def constant(self) -> RuleModel:
        return self.model(())
