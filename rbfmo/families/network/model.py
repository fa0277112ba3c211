"""A fitted network, with all that it needs to predict from a user's columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy import special

from rbfmo.arrays import Array
from rbfmo.data.stand_ins import StandIns, averaged
from rbfmo.errors import UserError
from rbfmo.exports.expression import Term, apply, softmax
from rbfmo.families.network.formula import formula
from rbfmo.families.network.layout import Layout
from rbfmo.families.network.network import Network, Vector
from rbfmo.learning.features import Feature, scaled
from rbfmo.learning.model import Model
from rbfmo.learning.tasks import Numbers


@dataclass(frozen=True, eq=False, kw_only=True)
class NetworkModel(Model):
    kind: ClassVar[str] = "network"

    features: tuple[Feature, ...]
    network: Network
    # Of the units, the linear terms and the bias, each for every output in turn. An output is the
    # target or its log, or a class's log odds against the first.
    weights: Vector

    @property
    def sizes(self) -> dict[str, int]:
        return {"units": len(self.network.units), "parameters": self.network.parameters}

    @cached_property
    def used_features(self) -> list[Feature]:
        return [self.features[n] for n in sorted(self.network.inputs)]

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

    def outputs(self, values: Array) -> Array:
        inputs = scaled(self.features, values)
        activations = self._layout.activations(self._layout.rows @ inputs)
        basis = np.concatenate([activations, inputs[[*self.network.linear, -1]]])
        scores = basis.T @ self.weights.reshape(len(basis), self.network.outputs)
        if isinstance(self.task, Numbers):
            return scores
        return special.softmax(np.insert(scores, 0, 0, axis=1), axis=1)

    def expressions(self) -> Sequence[Term]:
        inputs = {n: self.features[n].expression() for n in self.network.inputs}

        def affine(row: Array) -> Term:
            return sum(row[n] * inputs[int(n)] for n in np.flatnonzero(row[:-1])) + float(row[-1])

        basis = [
            *(
                apply("exp", -sum(apply("square", affine(row)) for row in unit.rows))
                for unit in self.network.units
            ),
            *(inputs[n] for n in self.network.linear),
        ]
        scores = [
            sum(weight * term for weight, term in zip(weights, basis, strict=True)) + bias
            for *weights, bias in self.weights.reshape(-1, self.network.outputs).T.tolist()
        ]
        return scores if isinstance(self.task, Numbers) else softmax([0.0, *scores])

    def __str__(self) -> str:
        return formula(self.schema, self.task, self.features, self.network, self.weights)

    def gradient(self, X: Any) -> Array:
        """The prediction's derivative by each training column, in its own units: (rows, columns).

        It is per day for a date, NaN for text, and 0 for a column that the model does not use.
        """
        if not isinstance(self.task, Numbers):
            raise UserError("only a model of a number has a gradient")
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
        assert isinstance(self.task, Numbers)
        return slopes * self.task.slopes(self.outputs(values))

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self.network.units, len(self.features) + 1)
