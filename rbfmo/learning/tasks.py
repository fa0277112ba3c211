"""A task is a target with its loss: a number, or classes with costs."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from rbfmo.arrays import Array
from rbfmo.data.cells import category_key
from rbfmo.data.dataset import Rows
from rbfmo.errors import UserError
from rbfmo.exports.expression import Term, apply
from rbfmo.exports.program import Label


@dataclass(frozen=True)
class Numbers:
    """The error is the RMSE, in the target's own units whatever the link."""

    link: Literal["identity", "log"] = "identity"  # the scale of a model's output
    kind: Literal["numbers"] = "numbers"

    def predicted(self, outputs: Array) -> Array:
        return np.exp(outputs) if self.link == "log" else outputs

    def formula(self, output: Term) -> Term:
        return apply("exp", output) if self.link == "log" else output

    def losses(self, predicted: Array, target: Array) -> Array:
        return (predicted - target) ** 2

    def error(self, mean_loss: float) -> float:
        return math.sqrt(mean_loss)

    def constant(self, rows: Rows) -> float:
        return rows.mean(rows.target)


@dataclass(frozen=True)
class Classes:
    """A model's output is a position in `labels`, and the error is the mean cost per row."""

    labels: tuple[Label, ...]
    costs: tuple[tuple[float, ...], ...] = ()  # [truth][prediction]; by default an error costs 1
    kind: Literal["classes"] = "classes"

    @cached_property
    def cost_matrix(self) -> Array:
        return np.array(self.costs) if self.costs else 1 - np.eye(len(self.labels))

    def predicted(self, outputs: Array) -> Array:
        return outputs

    def formula(self, output: Term) -> Term:
        return output

    def losses(self, predicted: Array, target: Array) -> Array:
        return self.cost_matrix[target.astype(int), predicted.astype(int)]

    def error(self, mean_loss: float) -> float:
        return mean_loss

    def constant(self, rows: Rows) -> float:
        return float(
            self.decide(np.bincount(rows.target.astype(int), rows.weights, len(self.labels)))
        )

    def decide(self, probabilities: Any) -> Array:
        """The class of least expected cost. The last axis is that of the classes."""
        return np.argmin(probabilities @ self.cost_matrix, axis=-1).astype(float)


Task = Annotated[Numbers | Classes, Field(discriminator="kind")]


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


def with_costs(labels: Sequence[Label], costs: Mapping[Any, Mapping[Any, float]]) -> Classes:
    """An error that is not listed costs 1, and a right answer 0."""
    matrix = 1 - np.eye(len(labels))
    for truth, row in costs.items():
        for prediction, cost in row.items():
            matrix[
                class_index(truth, labels, "costs"), class_index(prediction, labels, "costs")
            ] = cost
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
