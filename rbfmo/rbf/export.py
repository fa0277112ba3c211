"""A network as standalone Python or C99."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from rbfmo.tabular.source_code import render

if TYPE_CHECKING:
    from rbfmo.rbf.model import NetworkModel


def to_python(model: NetworkModel) -> str:
    return render(__package__, "network.py.jinja", model, **_terms(model))


def to_c(model: NetworkModel) -> str:
    return render(__package__, "network.c.jinja", model, **_terms(model))


def _terms(model: NetworkModel) -> dict[str, Any]:
    """The formula's pieces, as expressions in `x0, x1, ...` that both languages read alike."""
    weights, count = model.weights.tolist(), len(model.network.units)

    def affine(row: Any) -> str:
        terms = [f"{float(row[n])!r} * x{n}" for n in np.flatnonzero(row[:-1])]
        return " + ".join([*terms, repr(float(row[-1]))]).replace("+ -", "- ")

    linear = np.zeros(len(model.features) + 1)
    linear[[*model.network.linear, -1]] = weights[count:]
    units = [
        (w, [affine(row) for row in u.rows])
        for w, u in zip(weights, model.network.units, strict=False)
    ]
    features = {n: model.features[n] for n in model.used_features}
    return {"features": features, "linear": affine(linear), "units": units}
