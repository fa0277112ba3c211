"""A fitted network, with all that it needs to predict from a user's columns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.stand_ins import StandIns, averaged
from rbfmo.exports.expression import Term, apply
from rbfmo.families.network.layout import Layout
from rbfmo.families.network.network import Network, Vector
from rbfmo.learning.features import Feature, scaled
from rbfmo.learning.model import Model
from rbfmo.learning.tasks import Numbers


@dataclass(frozen=True, eq=False, kw_only=True)
class NetworkModel(Model):
    kind: ClassVar[str] = "network"

    task: Numbers
    features: tuple[Feature, ...]
    network: Network
    weights: Vector  # of the units, the linear terms and the bias, in the target's own units

    @property
    def sizes(self) -> dict[str, int]:
        return {"units": len(self.network.units), "parameters": self.network.parameters}

    @cached_property
    def used_features(self) -> list[Feature]:
        in_units = np.flatnonzero(self._layout.rows[:, :-1].any(axis=0)).tolist()
        return [self.features[n] for n in sorted({*in_units, *self.network.linear})]

    @cached_property
    def used_inputs(self) -> set[int]:
        return {feature.column for feature in self.used_features}

    @cached_property
    def stand_ins(self) -> StandIns:
        """The categories that the network does not tell apart need only one stand-in."""
        merged = {}
        for column, shares in super().stand_ins.items():
            named = {f.category for f in self.used_features if f.column == column}
            own = [pair for pair in shares if pair[0] in named or None in named]
            rest = [pair for pair in shares if pair not in own]
            merged[column] = own + [(value, sum(s for _, s in rest)) for value, _ in rest[:1]]
        return merged

    def output(self, values: Array) -> Array:
        inputs = scaled(self.features, values)
        activations = self._layout.activations(self._layout.rows @ inputs)
        return self.weights @ np.concatenate([activations, inputs[[*self.network.linear, -1]]])

    def expression(self) -> Term:
        def affine(row: Array) -> Term:
            terms = (row[n] * self.features[n].expression() for n in np.flatnonzero(row[:-1]))
            return sum(terms) + float(row[-1])

        units = self.network.units
        linear = np.zeros(len(self.features) + 1)
        linear[[*self.network.linear, -1]] = self.weights[len(units) :]
        output = affine(linear)
        for weight, unit in zip(self.weights, units, strict=False):
            distance = sum(apply("square", affine(row)) for row in unit.rows)
            output += weight * apply("exp", -distance)
        return output

    def gradient(self, X: Any) -> Array:
        """The prediction's derivative by each training column, in its own units: (rows, columns).

        It is per day for a date, NaN for text, and 0 for a column that the model does not use.
        """
        values = self.schema.unseen_as_missing(self.encode(X))
        slopes = averaged(self._slopes, values, self.stand_ins)
        names = self.schema.input_positions
        gradient = np.zeros((len(slopes), len(names)))
        for feature, slope in zip(self.features, slopes.T, strict=False):
            column = self.schema.inputs[feature.column]
            gradient[:, names.index(column.name)] = (
                np.nan
                if column.kind == "text"
                else slope * feature.slopes(values[:, feature.column])
            )
        return gradient

    def _slopes(self, values: Array) -> Array:
        """The derivative by each feature: (rows, features + 1)."""
        layout, units = self._layout, len(self.network.units)
        distances = layout.rows @ scaled(self.features, values)
        outputs = self.weights[:units, None] * layout.activations(distances)
        slopes = (-2 * outputs[layout.owner] * distances).T @ layout.rows
        slopes[:, list(self.network.linear)] += self.weights[units:-1]
        return slopes * np.exp(self.output(values))[:, None] if self.task.link == "log" else slopes

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self.network.units, len(self.features) + 1)
