"""The test function f2 of Guillén et al.: 14 round units, sampled on a 25 x 25 grid."""

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.columns import Column
from rbfmo.data.dataset import Dataset, Rows
from rbfmo.data.schema import Schema
from rbfmo.families.network.regression import Networks

# The paper's Table 1: centre, radius and weight. It only makes the data.
TABLE_1 = np.array([
    [0.7181, 0.8162, 0.2237, 0.4996],
    [0.5692, 0.9771, 0.0715, 2.4712],
    [0.4608, 0.2219, 0.0628, 0.4887],
    [0.4453, 0.7037, 0.2332, -0.7052],
    [0.0877, 0.5221, 0.0327, -0.2006],
    [0.4435, 0.9329, 0.2352, -0.8020],
    [0.3663, 0.7134, 0.1755, 1.2668],
    [0.3025, 0.2280, 0.2119, -0.5123],
    [0.8518, 0.4496, 0.0523, 1.0884],
    [0.7595, 0.1722, 0.1138, -0.5318],
    [0.9498, 0.9688, 0.0203, 2.0797],
    [0.5579, 0.3557, 0.2237, 0.5002],
    [0.0142, 0.0490, 0.0715, 2.2935],
    [0.5962, 0.7553, 0.0628, -0.8135],
])  # fmt: skip
_TICKS = np.linspace(0, 1, 25)


def on_grid(ticks: Array) -> Rows:
    points = np.array([(x1, x2) for x1 in ticks for x2 in ticks])
    squared = ((points[:, None] - TABLE_1[:, :2]) ** 2).sum(axis=2)
    return Rows(points, np.exp(-squared / TABLE_1[:, 2] ** 2) @ TABLE_1[:, 3])


def dataset() -> Dataset:
    """As in the paper, the whole grid trains."""
    inputs = (Column("x1", "number", 0.0, 1.0), Column("x2", "number", 0.0, 1.0))
    return Dataset(
        Schema(inputs, Column("f2", "number"), ("x1", "x2")),
        train=on_grid(_TICKS),
        validation=on_grid((_TICKS[1:] + _TICKS[:-1]) / 2),
        notes=[
            "The function f2 on a 25 x 25 grid. Validation uses the centres of the grid's cells."
        ],
    )


class F2(Networks):
    own_data = dataset

    @property
    def generations(self) -> int:
        return 90  # enough to find the narrowest units with any of the seeds tried
