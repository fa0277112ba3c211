"""The seam for kinds of model. A family searches on the rows that it is given, and on no others."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from rbfmo.arrays import Array
from rbfmo.data.dataset import Dataset, Rows
from rbfmo.data.schema import Schema
from rbfmo.data.target import TargetKind
from rbfmo.evolution.problem import Genome, SearchProblem
from rbfmo.exports.expression import Term
from rbfmo.exports.program import Label
from rbfmo.learning.features import Feature
from rbfmo.learning.model import Formula, Model
from rbfmo.learning.tasks import Classes, Numbers, Task, typed_labels, with_costs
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
        return Numbers()

    @property
    def population(self) -> int:
        return 24

    @property
    def generations(self) -> int:
        return 50

    def formula(self, formula: Term, parameters: int) -> Formula:
        return Formula(schema=self.schema, task=self.task, formula=formula, parameters=parameters)

    def constant(self, value: float) -> Model | None:
        """The constant baseline as one of this family's models; None if it may not be chosen."""
        return self.formula(value, 1)

    def linear(self, features: Sequence[Feature], weights: Array) -> Model | None:
        """The same for the linear baseline of a number. The last weight is the intercept."""
        terms = (w * f.expression() for f, w in zip(features, weights.tolist(), strict=False))
        return self.formula(sum(terms) + float(weights[-1]), len(weights))

    def estimate(self, model: Any, losses: Array) -> float | None:
        """A second opinion on a model's loss on new rows, from its `losses` on `rows` alone."""
        return None

    def describe(self, model: Any, checked: Rows, predicted: Array) -> Section:
        """Show a model to a person. `predicted` is for `checked`, by models that never saw them."""
        sizes = ", ".join(
            f"{count} {name.removesuffix('s' * (count == 1))}"
            for name, count in model.sizes.items()
        )
        return Section("Recommended model", f"{sizes}.")

    def report(self, model: Any, rows: Rows) -> list[Section]:
        """Further parts of `report.html`."""
        return []


@dataclass(kw_only=True, eq=False)
class ClassFamily(Family[Genome]):
    """A family for classes. A model's output is a class's position in `task.labels`."""

    target: ClassVar[TargetKind] = "classification"

    costs: dict[Any, dict[Any, float]] = field(default_factory=dict)
    labels: Sequence[
        Label
    ] = ()  # what `predict` returns for each class; by default, as the table has it

    @cached_property
    def task(self) -> Classes:
        return with_costs(self.labels or typed_labels(self.schema.target.categories), self.costs)
