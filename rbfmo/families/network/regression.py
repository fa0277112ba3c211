"""Networks for a number, or for its log."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
from scipy import special

from rbfmo.arrays import Array
from rbfmo.data.dataset import Rows
from rbfmo.errors import UserError
from rbfmo.families.network.family import EVIDENCE, TRAINING_ERROR, Fitness, NetworkFamily
from rbfmo.families.network.fit import Fit
from rbfmo.families.network.model import NetworkModel
from rbfmo.learning.family import sized
from rbfmo.learning.losses import Squares
from rbfmo.learning.tasks import Forecast, Link, Numbers
from rbfmo.reporting.outcome import Section

_LOG_RANGE = 2.0  # below this ratio of the ends, a target's log is nearly straight
_SKETCH_PARAMETERS = 30
_TILTS, _KEPT = (1, 0.75, 0.5, 0.25, 0), 0.25  # of the rows, by Kish's effective sample size
_SMEARING_ROWS = 20_000


@dataclass(kw_only=True, eq=False)
class Networks(NetworkFamily):
    regularise: bool = True
    link: Literal[Link, "auto"] = "identity"

    @cached_property
    def task(self) -> Numbers:
        if self.link == "log" and (least := self.rows.target.min()) <= 0:
            raise UserError(
                f"problem.link: log needs a target above 0, and {self.schema.target.name!r} "
                f"goes down to {least:g}; allowed: auto, identity"
            )
        return Numbers.on(self.rows, "log" if self.link == "log" else "identity")

    @property
    def fitness(self) -> Fitness:
        return EVIDENCE if self.regularise else TRAINING_ERROR

    def forms(self) -> list[Self]:
        least, most = self.rows.target.min(), self.rows.target.max()
        if self.link == "auto" and 0 < _LOG_RANGE * least < most:
            return [replace(self, link="identity"), replace(self, link="log")]
        return [self]

    def sketch(self, rows: Rows) -> Self:
        limit = min(self.parameter_limit, _SKETCH_PARAMETERS + len(self.features))
        return replace(self, rows=rows, max_parameters=limit)

    def losses(self, forecast: Forecast, target: Array) -> Array:
        """Under a log link they are relative, or the largest rows alone would choose."""
        if self.task.link != "log":
            return super().losses(forecast, target)
        predicted = np.maximum(forecast.predicted, self.task.expected(np.array(-np.inf)))
        return (
            self._tilt(target)
            * (self.rows.mean(self.rows.target) * np.log(predicted / target)) ** 2
        )

    def _tilt(self, target: Array) -> Array:
        """Under a log link, larger rows count for more, as they do in the target's own units."""
        power, mean = self._tilting
        return target**power / mean

    @cached_property
    def _tilting(self) -> tuple[float, float]:
        """The highest power of the target, as a weight, that leaves enough rows; and its mean."""
        for power in _TILTS:
            weights = self.rows.target**power
            if (mean := self.rows.mean(weights)) ** 2 >= _KEPT * self.rows.mean(weights**2):
                break
        return power, mean

    def describe(self, model: NetworkModel, checked: Rows, predicted: Array) -> list[Section]:
        if not (isinstance(model.task, Numbers) and model.task.link == "log"):
            return []
        link = f"It works on the log of {self.schema.target.name}, so its errors are relative."
        return [sized(model, link)]

    @cached_property
    def _standard(self) -> tuple[float, float]:
        target = self.task.linked(self.rows.target)
        return self.rows.mean(target), self.rows.deviation(target) or 1.0

    def loss(self, answers: Array, counts: Array | None) -> Squares:
        mean, deviation = self._standard
        if self.task.link == "log":
            tilt = self._tilt(answers[:, 0])
            counts = tilt if counts is None else tilt * counts
        return Squares((self.task.linked(answers[:, 0]) - mean) / deviation, counts)

    def output_weights(self, fit: Fit) -> Array:
        mean, deviation = self._standard
        weights = fit.weights * deviation
        weights[-1] += mean
        if self.task.link == "log":
            # exp of the mean log is below the mean. Duan's smearing (1983) is the factor between.
            rows = self.rows.at_most(_SMEARING_ROWS)
            logs = self.model_of(fit.network, weights).outputs(rows.inputs)[:, 0]
            residuals = np.log(rows.target) - logs
            weights[-1] += special.logsumexp(residuals, b=rows.counts / len(rows))
        return weights
