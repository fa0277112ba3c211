"""Regression by networks as a search problem: error against size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, PositiveInt, TypeAdapter

from rbfmo.arrays import Array
from rbfmo.data.dataset import Rows
from rbfmo.errors import LimitError
from rbfmo.families.network import report
from rbfmo.families.network.descent import EXACT, adapt_penalties, descend
from rbfmo.families.network.fit import Fit, ScaledRows
from rbfmo.families.network.fit_cache import FitCache
from rbfmo.families.network.model import NetworkModel
from rbfmo.families.network.network import Network, Unit
from rbfmo.learning.family import Family
from rbfmo.learning.features import Feature, learn_features, scaled
from rbfmo.learning.tasks import Numbers
from rbfmo.reporting.outcome import Section

Shape = Literal["round", "ellipse", "ridge"]

_SEARCH_ROWS = 6_000  # a larger table is searched on a sample, and only the final fit sees more
_FINAL_ROWS = 200_000
_MAX_FEATURES = 2_000
_DEFAULT_PARAMETERS = 330  # a step costs their square, and few tables gain from more
_GENOME = TypeAdapter(Network)


class Fitness(NamedTuple):
    """The first objective, and how a network's penalties are set for it."""

    name: str
    error: Callable[[Fit], float]
    empty: Network  # no units, and the first penalties
    adapt: Callable[[Fit], Fit]


EVIDENCE = Fitness(
    "penalised_error", attrgetter("penalised_error"), Network((), (), (1.0, 1.0)), adapt_penalties
)
TRAINING_ERROR = Fitness("error", attrgetter("error"), Network(()), lambda fit: fit)


@dataclass(kw_only=True, eq=False)
class Networks(Family[Network]):
    shapes: Annotated[list[Shape], Field(min_length=1)] = field(
        default_factory=lambda: ["round", "ellipse", "ridge"]
    )
    size: Literal["parameters", "units"] = "parameters"
    regularise: bool = True
    refit: bool = True  # whether the final fit, where it has more rows, also moves the units
    max_parameters: Annotated[int, Field(ge=1, le=5_000)] | None = None
    max_units: PositiveInt | None = None

    def __post_init__(self) -> None:
        self.features = learn_features(self.schema, self.rows.inputs)
        if len(self.features) > _MAX_FEATURES:
            raise LimitError(
                "the columns and their categories make more than a network's limit of "
                f"{_MAX_FEATURES:,} inputs. List some columns in data.ignore"
            )
        self.target_mean = float(self.rows.target.mean())
        self.target_scale = float(self.rows.target.std()) or 1.0
        self.target_range = float(np.ptp(self.rows.target)) / self.target_scale
        self.scaled = self._scale(self.rows.at_most(_SEARCH_ROWS, self.seed))
        inputs = self.scaled.inputs[:-1]
        self.low, self.high = inputs.min(axis=1), inputs.max(axis=1)
        self.fitness = EVIDENCE if self.regularise else TRAINING_ERROR
        self.empty = self.fitness.empty
        self.parameter_limit, self.unit_limit = self._limits()
        self.objectives = (self.fitness.name, self.size)
        largest = self.parameter_limit if self.size == "parameters" else self.unit_limit
        self.reference = (1.1, largest + 1.0)  # a little worse than the mean, and than the limit
        self.fit = FitCache(self.scaled)

    @property
    def generations(self) -> int:
        # Few rows support few sizes, and many rows make each generation slow.
        return round(np.interp(len(self.scaled), [20, 200, 700, 2000], [10, 40, 20, 15]))

    def _limits(self) -> tuple[int, int]:
        """The most parameters and units. Either one that is set gives the other."""
        smallest = min(len(self.features) + 2 if shape == "round" else 3 for shape in self.shapes)
        needed = (self.max_units or 1) * smallest + 1
        # Larger networks take most of a search's time, and the rows could hardly support them.
        affordable = min(_DEFAULT_PARAMETERS, len(self.rows) // 2, 40 + len(self.rows) // 5)
        parameters = self.max_parameters or max(affordable, needed)
        return parameters, self.max_units or max(1, parameters // smallest)

    def _scale(self, rows: Rows) -> ScaledRows:
        target = (rows.target - self.target_mean) / self.target_scale
        return ScaledRows(scaled(self.features, rows.inputs), target)

    @cached_property
    def _final_rows(self) -> ScaledRows:
        return self._scale(self.rows.at_most(_FINAL_ROWS, self.seed))

    def random_unit(self, rng: np.random.Generator) -> Unit:
        """Centre and radius uniform in [0, 1], were the inputs scaled to it, as in the paper."""
        return Unit.sphere(rng.uniform(self.low, self.high), self.span * (1 - rng.random()))

    @cached_property
    def span(self) -> float:
        """The length that the island paper calls 1: the mean range of an input."""
        return float(np.mean(self.high - self.low)) or 1.0

    def sample(self, rng: np.random.Generator) -> Network:
        return self.empty.plus(self.random_unit(rng))

    def evaluate(self, genome: Network) -> Sequence[float]:
        # Below the floor only rounding differs, and larger networks would crowd the front.
        error = max(self.fitness.error(self.fit(genome)), EXACT)
        return error, len(genome.units) if self.size == "units" else genome.parameters

    def violation(self, genome: Network) -> float:
        return max(genome.parameters - self.parameter_limit, len(genome.units) - self.unit_limit, 0)

    def encode(self, genome: Network) -> Any:
        return _GENOME.dump_python(genome, mode="json")

    def decode(self, data: Any) -> Network:
        return _GENOME.validate_python(data)

    def model(self, genome: Network) -> NetworkModel:
        fit = Fit(genome, self._final_rows)
        if self.refit and len(fit.sample) > len(self.scaled):
            fit = descend(self.fitness.adapt(fit), steps=5, tolerance=1e-3)[0]
        weights = fit.weights * self.target_scale
        weights[-1] += self.target_mean
        return self._as_model(self.features, fit.network, weights)

    def constant(self, value: float) -> NetworkModel:
        return self._as_model(self.features, self.empty, np.array([value]))

    def linear(self, features: Sequence[Feature], weights: Array) -> NetworkModel | None:
        if self.max_parameters and len(weights) > self.max_parameters:
            return None
        network = replace(self.empty, linear=tuple(range(len(features))))
        return self._as_model(features, network, weights)

    def _as_model(
        self, features: Sequence[Feature], network: Network, weights: Array
    ) -> NetworkModel:
        return NetworkModel(
            schema=self.schema,
            task=Numbers(),
            features=tuple(features),
            network=network,
            weights=weights,
        )

    def report(self, model: NetworkModel, rows: Rows) -> list[Section]:
        return report.sections(model, rows)
