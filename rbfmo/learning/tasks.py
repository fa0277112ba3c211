"""A task is a target with its loss: a number, or classes with costs."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from rbfmo.arrays import Array
from rbfmo.data.cells import category_key
from rbfmo.data.dataset import Rows
from rbfmo.errors import UserError
from rbfmo.exports.expression import Term, apply, least
from rbfmo.exports.program import Label

Link = Literal["identity", "log"]
Costs = Mapping[Any, Mapping[Any, float]] | Literal["balanced"]

LEAST_PROBABILITY = 1e-6  # of any class, so that no answer is certain
_LARGEST_LOG = 700.0
_MOST_FACTOR = 5.0  # by which a prediction under a log link may leave the training range


class Forecast(NamedTuple):
    predicted: Array  # a number, or a class's code, for each row
    probabilities: Array  # (rows, classes); a number has no classes

    @staticmethod
    def joined(parts: Sequence["Forecast"]) -> "Forecast":
        return Forecast(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Numbers:
    """The error is the RMSE, in the target's own units whatever the link."""

    link: Link = "identity"  # the scale of a model's output
    bounds: tuple[float, float] | None = None  # of the output
    kind: Literal["numbers"] = "numbers"

    @staticmethod
    def on(rows: Rows, link: Link = "identity") -> "Numbers":
        """The output may leave the targets' range by its width, but not change their sign."""
        scale = Numbers(link).linked(rows.target)
        low, high, reach = float(scale.min()), float(scale.max()), float(np.ptp(scale))
        if link == "log":
            reach = min(reach, math.log(_MOST_FACTOR))
            return Numbers(link, (low - reach, high + reach))
        floor, ceiling = 0.0 if low >= 0 else -math.inf, 0.0 if high <= 0 else math.inf
        return Numbers(link, (max(low - reach, floor), min(high + reach, ceiling)))

    def linked(self, numbers: Array) -> Array:
        return np.log(numbers) if self.link == "log" else numbers

    def expected(self, outputs: Array) -> Array:
        """Map a model's outputs to what is averaged over a blank cell."""
        outputs = outputs.clip(*self.bounds) if self.bounds else outputs
        return np.exp(outputs) if self.link == "log" else outputs

    def additive(self, outputs: Array) -> Array:
        """Map a model's outputs to the scale on which it adds up its parts."""
        return outputs

    def ends(self, outputs: Array) -> Array:
        """Map an interval's ends to the target's units. They keep its sign, but not its bounds."""
        if self.link == "log":
            return np.exp(outputs.clip(max=_LARGEST_LOG))
        low, high = self.bounds or (-np.inf, np.inf)
        return outputs.clip(0 if low >= 0 else -np.inf, 0 if high <= 0 else np.inf)

    def slopes(self, outputs: Array) -> Array:
        """The derivative of `expected`."""
        free = outputs == (outputs.clip(*self.bounds) if self.bounds else outputs)
        return free * (self.expected(outputs) if self.link == "log" else 1.0)

    def formula(self, output: Term) -> Term:
        output = apply("clip", output, *self.bounds) if self.bounds else output
        return apply("exp", output) if self.link == "log" else output

    def answers(self, target: Array) -> Array:
        """What a perfect model would expect."""
        return target[:, None]

    def forecast(self, expected: Array) -> Forecast:
        return Forecast(expected[:, 0], expected[:, 1:])

    def losses(self, predicted: Array, target: Array) -> Array:
        return (predicted - target) ** 2

    def error(self, mean_loss: float) -> float:
        return math.sqrt(mean_loss)

    def constant(self, rows: Rows) -> Array:
        return np.array([rows.mean(rows.target)])


@dataclass(frozen=True)
class Classes:
    """A model's outputs are the probabilities of `labels`, and the error is the mean cost."""

    labels: tuple[Label, ...]
    costs: tuple[tuple[float, ...], ...] = ()  # [truth][prediction]; by default an error costs 1
    kind: Literal["classes"] = "classes"

    @cached_property
    def cost_matrix(self) -> Array:
        return np.array(self.costs) if self.costs else 1 - np.eye(len(self.labels))

    @property
    def counts_errors(self) -> bool:
        return np.array_equal(self.cost_matrix, 1 - np.eye(len(self.labels)))

    def expected(self, outputs: Array) -> Array:
        return outputs * self._kept + LEAST_PROBABILITY

    def formula(self, output: Term) -> Term:
        return output * self._kept + LEAST_PROBABILITY

    def additive(self, outputs: Array) -> Array:
        logs = np.log(outputs.clip(np.finfo(float).tiny))
        return logs - logs.mean(axis=1, keepdims=True)

    @property
    def _kept(self) -> float:
        return 1 - len(self.labels) * LEAST_PROBABILITY

    def answers(self, target: Array) -> Array:
        return np.eye(len(self.labels))[target.astype(int)]

    def forecast(self, expected: Array) -> Forecast:
        return Forecast(self.decide(expected), expected)

    def losses(self, predicted: Array, target: Array) -> Array:
        return self.cost_matrix[target.astype(int), predicted.astype(int)]

    def error(self, mean_loss: float) -> float:
        return mean_loss

    def constant(self, rows: Rows) -> Array:
        """The classes' shares, with half a row more of each, as a fold may lack one."""
        counts = np.bincount(rows.target.astype(int), rows.counts, len(self.labels)) + 0.5
        return counts / counts.sum()

    def decide(self, probabilities: Any) -> Array:
        """The class of least expected cost. The last axis is that of the classes."""
        return np.argmin(probabilities @ self.cost_matrix, axis=-1).astype(float)

    def cheapest(self, probabilities: Sequence[Term]) -> Term:
        """The same as a formula."""
        costs = self.cost_matrix.T.tolist()
        return least(
            [sum(c * p for c, p in zip(own, probabilities, strict=True) if c) for own in costs]
        )


Task = Annotated[Numbers | Classes, Field(discriminator="kind")]


def log_losses(probabilities: Array, target: Array) -> Array:
    return -np.log(probabilities[np.arange(len(target)), target.astype(int)])


def typed_labels(names: Sequence[str]) -> Sequence[Label]:
    """Classes that are all numbers, or all truth values, as a data frame would hold them."""
    keys = [category_key(name) for name in names]
    if sorted(keys) == ["false", "true"]:
        return [key == "true" for key in keys]
    for kind, pattern in ((int, r"0|-?[1-9]\d{0,17}"), (float, r"-?(0|[1-9]\d*)(\.\d+)?")):
        if all(re.fullmatch(pattern, key) for key in keys):
            numbers = [kind(key) for key in keys]
            return numbers if len(set(numbers)) == len(names) else names
    return names


def with_costs(
    labels: Sequence[Label], costs: Costs, shares: Sequence[tuple[float, float]] = ()
) -> Classes:
    """An error that is not listed costs 1, and a right answer 0.

    Balanced costs follow the classes' `shares`, so that the mean cost is the mean of their errors.
    """
    matrix = 1 - np.eye(len(labels))
    if costs == "balanced":
        for code, share in shares:
            matrix[int(code)] /= share * len(shares)
    else:
        for truth, row in costs.items():
            for prediction, cost in row.items():
                place = tuple(class_index(name, labels, "costs") for name in (truth, prediction))
                if place[0] == place[1] and truth != prediction:
                    raise UserError(
                        f"costs: {truth!r} and {prediction!r} are one class here; for a right "
                        "answer, spell both alike"
                    )
                matrix[place] = cost
    return Classes(tuple(labels), tuple(map(tuple, matrix.tolist())))


def class_index(name: Any, classes: Sequence[Any], setting: str) -> int:
    for same in (
        lambda label: label == name,
        lambda label: category_key(label) == category_key(name),
    ):
        if found := [index for index, label in enumerate(classes) if same(label)]:
            return found[0]
    hint = (
        " (YAML reads a bare yes or no as true or false: quote it)"
        if isinstance(name, bool)
        else ""
    )
    raise UserError(
        f"{setting}: there is no class {name!r}{hint}; allowed: {', '.join(map(repr, classes))}"
    )
