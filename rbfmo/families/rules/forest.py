"""A forest as the teacher of a search for rules.

A threshold that rests on a few rows is placed by their luck. The forest's answers between the rows
are steadier, and a list that is also fitted to those errs less on new rows.
"""

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema
from rbfmo.learning.made_up import Lesson, rows_between
from rbfmo.learning.tasks import Classes

_MAX_ROWS = 6_000  # more place the thresholds well enough themselves
_ROWS, _PER_ROW = 2_400, 10  # that are made up
_WEIGHT = 2.5  # of the lesson, over that of the real rows
_TREES, _MAX_TRIED = 100, 50  # and the columns that a split tries


def forest_lesson(schema: Schema, task: Classes, rows: Rows, seed: int) -> Lesson | None:
    from sklearn.ensemble import ExtraTreesRegressor

    if len(rows) > _MAX_ROWS:
        return None
    columns = range(len(schema.inputs))
    inputs, weights = rows_between(rows, columns, min(_ROWS, _PER_ROW * len(rows)), seed)
    real = {row.tobytes() for row in rows.inputs}
    new = np.array([row.tobytes() not in real for row in inputs])  # the others have an answer
    if not new.any():
        return None
    forest = ExtraTreesRegressor(
        min(_TREES, len(rows)),
        min_samples_leaf=2,
        max_features=min((len(columns) + 1) // 2, _MAX_TRIED),
        random_state=seed % 2**32,
    )
    known, made = np.split(
        _ranked(schema, rows, np.vstack([rows.inputs, inputs[new]])), [len(rows)]
    )
    forest.fit(known, task.answers(rows.target), rows.counts)
    return Lesson(inputs[new], forest.predict(made), _WEIGHT * weights[new])


def _ranked(schema: Schema, rows: Rows, inputs: Array) -> Array:
    """Each cell as its rank, from which a tree draws its cuts. A blank comes before all.

    Categories without an order go by their mean class.
    """
    ranks = np.zeros(inputs.shape)
    for column, own, cells in zip(schema.inputs, ranks.T, inputs.T, strict=True):
        own[:] = np.unique(np.nan_to_num(cells, nan=-np.inf), return_inverse=True)[1]
        if column.kind == "text" and not column.ordered:
            codes = own[: len(rows)].astype(int)
            means = np.bincount(codes, rows.target) / np.bincount(codes)
            own[:] = means.argsort(kind="stable").argsort()[own.astype(int)]
    return ranks
