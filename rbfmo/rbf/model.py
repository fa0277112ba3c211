"""A fitted network, with all that it needs to predict from a user's columns."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import TypeAdapter

from rbfmo.data.schema import Schema
from rbfmo.rbf.export import to_c, to_python
from rbfmo.rbf.features import Feature, scaled
from rbfmo.rbf.layout import Layout
from rbfmo.rbf.network import Array, Network
from rbfmo.tabular.model import TableModel, require

_CHUNK = 8192  # rows at a time, to bound memory


@dataclass(frozen=True, eq=False)
class NetworkModel(TableModel):
    kind: ClassVar[str] = "network"

    features: tuple[Feature, ...]
    network: Network
    weights: Array  # of the units, the linear terms and the bias, in the target's own units

    @cached_property
    def used_features(self) -> list[int]:
        in_units = np.flatnonzero(self._layout.rows[:, :-1].any(axis=0)).tolist()
        return sorted({*in_units, *self.network.linear})

    @property
    def used_inputs(self) -> set[int]:
        return {self.features[index].column for index in self.used_features}

    def output(self, values: Array) -> Array:
        outputs = np.empty(len(values))
        for first in range(0, len(values), _CHUNK):
            inputs = scaled(self.features, self.schema, values[first : first + _CHUNK])
            activations = self._layout.activations(self._layout.rows @ inputs)
            basis = np.concatenate([activations, inputs[[*self.network.linear, -1]]])
            outputs[first : first + _CHUNK] = self.weights @ basis
        return outputs

    def gradient(self, X: Any) -> Array:
        """The prediction's derivative by each training column, in its own units: (rows, columns).

        It is per day for a date, NaN for text, and 0 for a column that the model does not use.
        """
        layout, units = self._layout, len(self.network.units)
        inputs = scaled(self.features, self.schema, self.encode(X))
        distances = layout.rows @ inputs
        outputs = self.weights[:units, None] * layout.activations(distances)
        slopes = (-2 * outputs[layout.owner] * distances).T @ layout.rows
        slopes[:, list(self.network.linear)] += self.weights[units:-1]
        names = self.schema.input_positions
        gradient = np.zeros((len(slopes), len(names)))
        for feature, slope in zip(self.features, slopes.T, strict=False):
            column = self.schema.inputs[feature.column]
            gradient[:, names.index(column.name)] = (
                np.nan if column.kind == "text" else slope / feature.scale
            )
        return gradient

    def answer(self, values: Array) -> dict[str, Any]:
        return {"prediction": self.output(values)}

    def exports(self) -> dict[str, Any]:
        return {"python": to_python, "c": to_c}

    def body(self) -> dict[str, Any]:
        features = [asdict(feature) for feature in self.features]
        return {
            "features": features,
            "network": self.network.to_json(),
            "weights": self.weights.tolist(),
        }

    @classmethod
    def from_body(cls, schema: Schema, body: dict[str, Any]) -> Self:
        features = TypeAdapter(tuple[Feature, ...]).validate_python(body["features"])
        network, weights = Network.from_json(body["network"]), np.array(body["weights"], float)
        for f in features:
            require(0 <= f.column < len(schema.inputs), "a feature names no column")
            require(
                f.category is None or 0 <= f.category < len(schema.inputs[f.column].categories),
                "no such category",
            )
            require(
                np.isfinite(f.offset) and 0 < f.scale < np.inf, "a feature's scaling is not finite"
            )
        for unit in network.units:
            require(
                unit.rows.shape[1:] == (len(features) + 1,), "a unit does not match the features"
            )
            require(np.isfinite(unit.rows).all(), "a unit is not finite")
        require(
            all(0 <= index < len(features) for index in network.linear),
            "a linear term names no feature",
        )
        require(
            weights.shape == (len(network.units) + len(network.linear) + 1,),
            "the weights do not match the units",
        )
        require(np.isfinite(weights).all(), "a weight is not finite")
        return cls(schema, features, network, weights)

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self.network.units, len(self.features) + 1)
