"""Networks as a search problem: error against size. Numbers and classes differ only in the loss."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field, PositiveInt, TypeAdapter

from rbfmo.arrays import Array
from rbfmo.data.dataset import Rows
from rbfmo.errors import LimitError
from rbfmo.families.network import report
from rbfmo.families.network.confinement import Confinement
from rbfmo.families.network.descent import EXACT, adapt_penalties, descend
from rbfmo.families.network.fit import Fit
from rbfmo.families.network.fit_cache import FitCache
from rbfmo.families.network.model import NetworkModel
from rbfmo.families.network.network import MIN_PENALTY, Network, Unit
from rbfmo.families.network.sample import Samples, Scales
from rbfmo.families.network.warps import evening_warp, warp_options
from rbfmo.learning.baselines import Linear
from rbfmo.learning.family import Family
from rbfmo.learning.features import Feature, learn_features
from rbfmo.learning.losses import Loss
from rbfmo.learning.made_up import Lesson
from rbfmo.learning.tasks import Classes, Numbers, Task
from rbfmo.reporting.outcome import Section

Shape = Literal["round", "ellipse", "ridge"]

_SEARCH_SAMPLES = 6_000  # a larger table is searched on a part, and only the final fit sees more
_FINAL_SAMPLES = 200_000
_MAX_FEATURES = 2_000
_AMPLE_ROWS = 60  # per parameter; with more, a network has fitted too little noise to unlearn
_GENOME = TypeAdapter(Network)


class Fitness(NamedTuple):
    """The first objective, and how a network's penalties are set for it."""

    name: str
    error: Callable[[Fit], float]
    first_penalty: float
    adapt: Callable[[Fit], Fit]


EVIDENCE = Fitness("penalised_error", attrgetter("penalised_error"), 1.0, adapt_penalties)
TRAINING_ERROR = Fitness("error", attrgetter("error"), MIN_PENALTY, lambda fit: fit)


@dataclass(kw_only=True, eq=False)
class NetworkFamily(Family[Network]):
    most_by_default: ClassVar[int] = 330  # parameters; a step costs their square

    shapes: Annotated[list[Shape], Field(min_length=1)] = field(
        default_factory=lambda: ["round", "ellipse", "ridge"]
    )
    size: Literal["parameters", "units"] = "parameters"
    warp: bool = False  # whether an input may get another scale, such as a log
    refit: bool = True  # whether the final fit, where it has more rows, also moves the units
    max_parameters: Annotated[int, Field(ge=1, le=5_000)] | None = None
    max_units: PositiveInt | None = None
    max_interaction: PositiveInt | None = None  # the columns that one unit may use

    @abstractmethod
    def loss(self, answers: Array, counts: Array | None) -> Loss:
        """`answers` is (rows, 1 or classes): the numbers to fit, or the probabilities."""

    @abstractmethod
    def output_weights(self, fit: Fit) -> Array:
        """The fit's weights, in the form that a model holds."""

    @property
    def outputs(self) -> int:
        return 1

    @property
    def fitness(self) -> Fitness:
        return EVIDENCE

    def __post_init__(self) -> None:
        self.features = learn_features(self.schema, self.rows)
        if len(self.features) > _MAX_FEATURES:
            raise LimitError(
                "the columns and their categories make more than a network's limit of "
                f"{_MAX_FEATURES:,} inputs. List some columns in data.ignore"
            )
        self.confinement = Confinement([f.column for f in self.features], self.max_interaction)
        self.scales = Scales(self.features, self.rows)
        searched = self.rows.at_most(_SEARCH_SAMPLES // self.outputs, self.seed)
        self.samples = self._samples_of(searched)
        self.scaled = self.samples.plain
        inputs = self.scaled.inputs[:-1]
        self.low, self.high = inputs.min(axis=1), inputs.max(axis=1)
        self.warp_options, warps = [], []
        for index, feature in enumerate(self.features):
            cells = searched.inputs[:, feature.column]
            warps_it = self.warp and self.schema.inputs[feature.column].kind == "number"
            self.warp_options.append(warp_options(cells) if warps_it else [])
            if first := evening_warp(cells, self.warp_options[-1]):
                warps.append((index, first))
        penalties = (self.fitness.first_penalty,) * 2
        self.empty = Network((), (), penalties, tuple(warps), self.outputs)
        self.parameter_limit, self.unit_limit = self._limits()
        self.objectives = (self.fitness.name, self.size)
        self.fit = FitCache(self.samples)
        largest = self.parameter_limit if self.size == "parameters" else self.unit_limit
        # A little worse than the constant, and than the limit.
        self.reference = (1.1 * self.scaled.loss.constant_error, largest + 1.0)

    @property
    def generations(self) -> int:
        # Few rows support few sizes, and many rows make each generation slow.
        return round(np.interp(len(self.scaled), [20, 200, 700, 2000], [10, 40, 20, 15]))

    def _limits(self) -> tuple[int, int]:
        """The most parameters and units. Either one that is set gives the other."""
        shapes = (len(self.features) + 1 if shape == "round" else 2 for shape in self.shapes)
        smallest = min(shapes) + self.outputs
        needed = (self.max_units or 1) * smallest + self.outputs
        # Larger networks take most of a search's time, and the rows could hardly support them.
        affordable = min(self.most_by_default, len(self.rows) // 2, 40 + len(self.rows) // 5)
        parameters = max(self.max_parameters or max(affordable, needed), self.outputs)
        return parameters, self.max_units or max(1, parameters // smallest)

    @cached_property
    def _final_samples(self) -> Samples:
        # The design has a row for each output, and so has each sample.
        rows = self.rows.at_most(_FINAL_SAMPLES // self.outputs**2, self.seed)
        if len(rows) * self.outputs <= len(self.scaled):
            return self.samples
        return self._samples_of(rows)

    def _samples_of(self, rows: Rows) -> Samples:
        counts = None if rows.weights is None else rows.counts
        return Samples(self.scales, rows.inputs, self.loss(self.task.answers(rows.target), counts))

    def random_unit(self, rng: np.random.Generator) -> Unit:
        """Centre and radius uniform in [0, 1], were the inputs scaled to it, as in the paper."""
        unit = Unit.sphere(rng.uniform(self.low, self.high), self.span * (1 - rng.random()))
        return self.confinement.confined(unit, rng)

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
        size = max(genome.parameters - self.parameter_limit, len(genome.units) - self.unit_limit, 0)
        return size + self.confinement.excess(genome.units)

    def encode(self, genome: Network) -> Any:
        return _GENOME.dump_python(genome, mode="json")

    def decode(self, data: Any) -> Network:
        return _GENOME.validate_python(data)

    def model(self, genome: Network) -> NetworkModel:
        fit = Fit(genome, self._final_samples(genome.warps))
        if self.refit and self._final_samples is not self.samples:
            fit = descend(self.fitness.adapt(fit), steps=5, tolerance=1e-3)[0]
        return self.model_of(fit.network, self.output_weights(fit))

    def can_learn(self, model: NetworkModel) -> bool:
        network = model.network
        few_rows = len(self.rows) * self.outputs < _AMPLE_ROWS * network.parameters
        whole = self._final_samples is self.samples
        return self.fitness is EVIDENCE and bool(network.units) and few_rows and whole

    def taught(self, model: NetworkModel, lesson: Lesson) -> NetworkModel:
        inputs, answers, counts = lesson.after(self.rows, self.task)
        samples = Samples(self.scales, inputs, self.loss(answers, counts))
        fit = Fit(model.network, samples(model.network.warps))
        fit = descend(fit, steps=5, tolerance=2e-3)[0]
        return self.model_of(fit.network, self.output_weights(fit))

    def model_of(self, network: Network, weights: Array) -> NetworkModel:
        network = replace(network, warps=network.used_warps)
        return self._as_model(self.task, self.scales.features(network.warps), network, weights)

    def constant(self) -> NetworkModel | None:
        value = self.task.constant(self.rows)
        if isinstance(self.task, Classes):
            return self.linear(Linear(self.task, (), np.log(value)[None]))
        return self.linear(Linear(Numbers.on(self.rows), (), value[None]))

    def linear(self, linear: Linear) -> NetworkModel | None:
        terms = tuple(range(len(linear.features)))
        network = replace(self.empty, linear=terms, warps=())
        if terms and self.max_parameters and network.parameters > self.max_parameters:
            return None
        weights = linear.weights
        weights = weights if weights.shape[1] == 1 else weights[:, 1:] - weights[:, :1]
        return self._as_model(linear.task, linear.features, network, weights)

    def _as_model(
        self, task: Task, features: Sequence[Feature], network: Network, weights: Array
    ) -> NetworkModel:
        return NetworkModel(
            schema=self.schema,
            task=task,
            features=tuple(features),
            network=network,
            weights=weights.ravel(),
        )

    def report(self, model: NetworkModel, rows: Rows) -> list[Section]:
        return report.sections(model, rows)
