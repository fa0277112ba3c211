"""Models whose explanation is known, since their formula is."""

from dataclasses import replace

import numpy as np

from rbfmo.data.columns import Column
from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema
from rbfmo.learning.model import Formula
from rbfmo.learning.profile import profile_of
from rbfmo.learning.tasks import Numbers


def known(formula, inputs):
    """A model of a given formula, as if it had been trained on these inputs."""
    columns = tuple(Column(f"x{n}", "number").holding(own) for n, own in enumerate(inputs.T))
    schema = Schema(columns, Column("y", "number"), tuple(c.name for c in columns))
    model = Formula(schema=schema, task=Numbers(), formulas=(formula,), parameters=1)
    rows = Rows(inputs, np.zeros(len(inputs)))
    return replace(model, profile=profile_of(schema, rows, model.used_inputs))
