"""The cost matrix: `costs[truth][prediction]`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rbfmo.data.columns import Array, category_key
from rbfmo.errors import UserError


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


def cost_matrix(costs: Mapping[Any, Mapping[Any, float]], classes: Sequence[Any]) -> Array:
    """An error that is not listed costs 1, and a right answer 0."""
    matrix = 1 - np.eye(len(classes))
    for truth, row in costs.items():
        for prediction, cost in row.items():
            matrix[
                class_index(truth, classes, "costs"), class_index(prediction, classes, "costs")
            ] = cost
    return matrix
