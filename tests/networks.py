"""Problems and networks for the tests of `rbfmo.families.network`."""

from functools import cache

import numpy as np

from rbfmo.data.columns import Column
from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema
from rbfmo.families.network.classification import ClassNetworks
from rbfmo.families.network.network import Network, Unit
from rbfmo.families.network.paper import f2
from rbfmo.families.network.regression import Networks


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


@cache
def class_problem(count):
    rows = wavy_problem().rows
    noisy = rows.target + np.random.default_rng(0).normal(0, 0.5, len(rows))
    codes = noisy.argsort().argsort() * count // len(rows) * 1.0
    inputs = tuple(Column(f"x{n}", "number") for n in range(3))
    schema = Schema(inputs, Column("y", "text", categories=tuple("abcd"[:count])))
    return ClassNetworks(schema=schema, rows=Rows(rows.inputs, codes), warp=True)


def mixed_network(rng, penalties=(1e-12, 1e-12), outputs=1):
    """One unit of each shape on three inputs, and a linear term."""
    units = (
        Unit.sphere(rng.normal(size=3), rng.uniform(1, 2)),
        Unit.ellipse(rng.normal(size=3), np.array([rng.uniform(0.5, 1), 0, rng.uniform(0.5, 1)])),
        Unit(rng.normal(size=(1, 4))),
    )
    return Network(units, (1,), penalties, outputs=outputs)
