"""Regression on a table as a search problem: error against size."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveInt

from rbfmo.data.dataset import Rows
from rbfmo.data.target import Task
from rbfmo.evolution.outcome import Outcome, Section
from rbfmo.evolution.problem import Front, Parallel
from rbfmo.rbf import report, selection
from rbfmo.rbf.descent import EXACT
from rbfmo.rbf.features import learn_features, scaled
from rbfmo.rbf.fit import Fit, Sample
from rbfmo.rbf.fit_cache import FitCache
from rbfmo.rbf.model import NetworkModel
from rbfmo.rbf.network import Array, Network, Unit
from rbfmo.tabular.problem import TableProblem

Shape = Literal["round", "ellipse", "ridge"]

_HOLDOUT_PARTS = 5
_SEARCH_ROWS = 6_000  # a larger table is searched on a sample, and only the final fit sees more
_FINAL_ROWS = 200_000
_DEFAULT_PARAMETERS = 330


@dataclass(kw_only=True, eq=False)
class NetworkProblem(TableProblem[Network]):
    task: ClassVar[Task] = "regression"

    shapes: Annotated[list[Shape], Field(min_length=1)] = field(
        default_factory=lambda: ["round", "ellipse", "ridge"]
    )
    size: Literal["parameters", "units"] = "parameters"
    regularise: bool = True
    refit: bool = True  # whether the final fit on all rows also moves the units
    max_parameters: Annotated[int, Field(ge=1, le=5_000)] | None = None
    max_units: PositiveInt | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        train = self.dataset.train
        self.features = learn_features(self.dataset.schema, train.inputs)
        self.target_mean = float(train.target.mean())
        self.target_scale = float(train.target.std()) or 1.0
        self.target_range = float(np.ptp(train.target)) / self.target_scale
        searched, self.held_out, self.final = self._split(np.random.default_rng(self.seed))
        self.rows = self.as_sample(searched)
        self.low, self.high = self.rows.inputs[:-1].min(axis=1), self.rows.inputs[:-1].max(axis=1)
        self.empty = Network((), penalties=(1.0, 1.0)) if self.regularise else Network(())
        self.parameter_limit, self.unit_limit = self._limits()
        self.objectives = ("penalised_error" if self.regularise else "error", self.size)
        largest = self.parameter_limit if self.size == "parameters" else self.unit_limit
        self.reference = (1.1, largest + 1.0)
        self.population = 24
        # Few rows support few sizes, and many rows make each generation slow.
        self.generations = round(
            np.interp(len(self.rows), [20, 200, 650, 800, _SEARCH_ROWS], [10, 150, 90, 65, 50])
        )
        self.fit = FitCache(self.rows)

    def _limits(self) -> tuple[int, int]:
        """The most parameters and units. With round units alone, either one gives the other."""
        if self.shapes != ["round"]:
            parameters = self.max_parameters or _DEFAULT_PARAMETERS
            return parameters, self.max_units or parameters // 3
        per_unit = len(self.features) + 2
        units = self.max_units or max(1, (self.max_parameters or _DEFAULT_PARAMETERS) // per_unit)
        return self.max_parameters or units * per_unit + 1, units

    def _split(self, rng: np.random.Generator) -> tuple[Rows, Rows, Rows]:
        """Return the search's rows, those held out from it, and those of the final fit."""
        dataset = self.dataset
        if dataset.train.groups is None:  # a repeated row on both sides would reward memorising
            rows = np.nan_to_num(
                np.column_stack([dataset.train.inputs, dataset.train.target]), nan=np.inf
            )
            repeats = np.unique(rows, axis=0, return_inverse=True)[1]
            if repeats.max() >= 2 * _HOLDOUT_PARTS:
                dataset = replace(dataset, train=replace(dataset.train, groups=repeats), folds=0)
        train, held = dataset.train, dataset.parts(_HOLDOUT_PARTS, rng) == 0

        def at_most(count: int, chosen: Array) -> Rows:
            return train[np.sort(rng.permutation(np.flatnonzero(chosen))[:count])]

        final = train if len(train) <= _FINAL_ROWS else at_most(_FINAL_ROWS, np.ones(len(train)))
        return at_most(_SEARCH_ROWS, ~held), at_most(_FINAL_ROWS, held), final

    def as_sample(self, rows: Rows) -> Sample:
        inputs = scaled(self.features, self.dataset.schema, rows.inputs)
        return Sample(inputs, (rows.target - self.target_mean) / self.target_scale)

    def as_model(self, fit: Fit) -> NetworkModel:
        weights = fit.weights * self.target_scale
        weights[-1] += self.target_mean
        return NetworkModel(self.dataset.schema, self.features, fit.network, weights)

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
        fit = self.fit(genome)
        error = fit.penalised_error if self.regularise else fit.error
        # Below the floor only rounding differs, and larger networks would crowd the front.
        return max(error, EXACT), len(genome.units) if self.size == "units" else genome.parameters

    def violation(self, genome: Network) -> float:
        return max(genome.parameters - self.parameter_limit, len(genome.units) - self.unit_limit, 0)

    def encode(self, genome: Network) -> Any:
        return genome.to_json()

    def decode(self, data: Any) -> Network:
        return Network.from_json(data)

    def conclude(self, front: Front[Network], parallel: Parallel) -> Outcome:
        return selection.conclude(self, front.genomes, parallel)

    def report(self, outcome: Outcome) -> list[Section]:
        return report.sections(self, outcome)
