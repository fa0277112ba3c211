"""Problems and networks for the tests of `rbfmo.families.network`."""

import numpy as np

from rbfmo.data.columns import Column
from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema
from rbfmo.families.network.family import Networks
from rbfmo.families.network.network import Network, Unit
from rbfmo.families.network.paper import f2


def problem_on(X, y, **settings):
    inputs = tuple(Column(f"x{n}", "number") for n in range(X.shape[1]))
    return Networks(schema=Schema(inputs, Column("y", "number")), rows=Rows(X, y), **settings)


def f2_problem():
    data = f2.dataset()
    return f2.F2(schema=data.schema, rows=data.train, regularise=False, shapes=["round"])


def wavy_problem(**settings):
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (100, 3))
    return problem_on(
        X, np.sin(3 * X[:, 0] + X[:, 1]) + X[:, 2] + rng.normal(0, 0.05, 100), **settings
    )


def mixed_network(rng, penalties=(1e-12, 1e-12)):
    """One unit of each shape on three inputs, and a linear term."""
    units = (
        Unit.sphere(rng.normal(size=3), rng.uniform(1, 2)),
        Unit.ellipse(rng.normal(size=3), np.array([rng.uniform(0.5, 1), 0, rng.uniform(0.5, 1)])),
        Unit(rng.normal(size=(1, 4))),
    )
    return Network(units, (1,), penalties)
