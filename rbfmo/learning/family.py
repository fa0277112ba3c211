"""The seam for kinds of model. A family searches on the rows that it is given, and on no others."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from rbfmo.arrays import Array
from rbfmo.data.dataset import Dataset, Rows
from rbfmo.data.schema import Schema
from rbfmo.data.target import TargetKind
from rbfmo.evolution.problem import Genome, SearchProblem
from rbfmo.exports.expression import Term
from rbfmo.exports.program import Label
from rbfmo.learning.baselines import Linear
from rbfmo.learning.made_up import Lesson
from rbfmo.learning.model import Formula, Model
from rbfmo.learning.tasks import (
    Classes,
    Costs,
    Forecast,
    Numbers,
    Task,
    log_losses,
    typed_labels,
    with_costs,
)
from rbfmo.reporting.outcome import Section

GIVEN = dict.fromkeys(["schema", "rows", "seed"])  # by the protocol, so these are no settings


@dataclass(kw_only=True, eq=False)
class Family(SearchProblem[Genome]):
    """A problem whose genomes become models. Its objectives are an error, and then a size.

    A plug-in writes `sample`, `evaluate` and `model`. Further fields are its settings.
    """

    target: ClassVar[TargetKind] = "regression"
    own_data: ClassVar[Callable[[], Dataset] | None] = None  # a test function reads no table

    schema: Schema
    rows: Rows
    seed: int = 0

    @abstractmethod
    def model(self, genome: Genome) -> Model:
        """Fit the genome to `rows`."""

    @cached_property
    def task(self) -> Task:
        return Numbers.on(self.rows)

    @property
    def population(self) -> int:
        return 24

    @property
    def generations(self) -> int:
        return 50

    def forms(self) -> Sequence[Self]:
        """Variants of a family for a number, of which held-out rows choose one to search."""
        return [self]

    def sketch(self, rows: Rows) -> Self:
        """The family on these rows, with any limits that make the start of a search quick."""
        return replace(self, rows=rows)

    def can_learn(self, model: Any) -> bool:
        """Whether a lesson could improve this model."""
        return False

    def taught(self, model: Any, lesson: Lesson) -> Model:
        """The model, fitted again to `rows` and the lesson together."""
        raise NotImplementedError

    def formula(self, *formulas: Term, parameters: int) -> Formula:
        """A model from the formula of a number, or from that of each class's probability."""
        return Formula(schema=self.schema, task=self.task, formulas=formulas, parameters=parameters)

    def linear(self, linear: Linear) -> Model | None:
        """The linear baseline as one of this family's models; None if it may not be chosen."""
        *weights, intercept = linear.weights[:, 0].tolist()
        terms = (w * f.expression() for f, w in zip(linear.features, weights, strict=True))
        return self.formula(sum(terms) + intercept, parameters=len(weights) + 1)

    def constant(self) -> Model | None:
        """The same for the constant."""
        return self.formula(*self.task.constant(self.rows).tolist(), parameters=1)

    def losses(self, forecast: Forecast, target: Array) -> Array:
        """For each row, the loss by which models of different sizes are compared."""
        return self.task.losses(forecast.predicted, target)

    def estimate(self, model: Any, rows: Rows, losses: Array) -> float | None:
        """A second opinion on a model's loss on new rows, from its `losses` on its own `rows`."""
        return None

    def describe(self, model: Any, checked: Rows, predicted: Array) -> list[Section]:
        """Show a model to a person. `predicted` is for `checked`, by models that never saw them."""
        return []

    def report(self, model: Any, rows: Rows) -> list[Section]:
        """Further parts of `report.html`."""
        return []


@dataclass(kw_only=True, eq=False)
class ClassFamily(Family[Genome]):
    """A family for classes. A model's outputs are the probabilities of `task.labels`."""

    target: ClassVar[TargetKind] = "classification"

    costs: Costs = field(default_factory=dict)
    labels: Sequence[Label] = ()  # what `predict` returns; by default, as the table has them

    @cached_property
    def task(self) -> Classes:
        target = self.schema.target
        return with_costs(self.labels or typed_labels(target.categories), self.costs, target.shares)

    def linear(self, linear: Linear) -> Model | None:
        return None

    def losses(self, forecast: Forecast, target: Array) -> Array:
        return log_losses(forecast.probabilities, target)


def sized(model: Model, *remarks: str) -> Section:
    return Section("Recommended model", " ".join([f"{model.size_text}.", *remarks]))
