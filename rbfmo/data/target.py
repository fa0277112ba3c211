"""The column to predict."""

from dataclasses import replace
from typing import Literal

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.columns import Column
from rbfmo.data.inference import infer_kind, learn_column
from rbfmo.data.limits import MAX_CLASSES
from rbfmo.data.patterns import as_cells, is_value, sample
from rbfmo.data.table import Table
from rbfmo.errors import LimitError, UserError

TargetKind = Literal["regression", "classification"]

_MAX_WHOLE_CLASSES, _MAX_OTHER_CLASSES = 20, 5  # more different numbers are a quantity


def read_target(
    table: Table, name: str, wanted: TargetKind, *, exact: bool = False
) -> tuple[Table, Column, Array]:
    """Return the table without the rows that lack a target, and the target."""
    kind = "text" if exact else infer_kind(table, name)
    if wanted == "regression" and is_value(sample(as_cells(table.frame[name]))).all():
        kind = "number" if kind == "text" else kind  # 2.1 and 2.10 are no labels here
    if wanted == "regression" and kind != "number":
        raise UserError(
            f"data.target: {name!r} holds {kind} values, not numbers; for classes use "
            "problem=classification, rules or scorecard"
        )
    column, values = learn_column(table, name, kind if kind == "number" else "text", exact=exact)
    if missing := int(np.isnan(values).sum()):
        note = f"Dropped {missing} of {len(values)} rows, which have no target."
        table = replace(table, frame=table.frame[~np.isnan(values)], notes=[*table.notes, note])
        values = values[~np.isnan(values)]
    if wanted == "classification" and kind == "number":
        _refuse_continuous(name, values)
        if column.ticks:
            table = replace(table, frame=table.frame.assign(**{name: values.astype(int)}))
        column, values = learn_column(table, name, "text")
    elif wanted == "regression" and _ends_in_its_sum(values):
        note = f"Skipped row {table.frame.index[-1]}: its target is the sum of all the others."
        table = replace(table, frame=table.frame.iloc[:-1], notes=[*table.notes, note])
        column, values = learn_column(table, name, kind)
    if len(np.unique(values)) < 2 <= len(values):
        what = "class" if wanted == "classification" else "value"
        raise UserError(f"data.target: {name!r} has only one {what}, so there is nothing to learn")
    if len(column.categories) > MAX_CLASSES:
        raise LimitError(f"data.target: {name!r} has more than the limit of {MAX_CLASSES} classes")
    return table, column, values


def _refuse_continuous(name: str, numbers: Array) -> None:
    distinct = np.unique(numbers)
    if len(distinct) > (_MAX_OTHER_CLASSES if (distinct % 1).any() else _MAX_WHOLE_CLASSES):
        raise UserError(
            f"data.target: {name!r} is a continuous number, with {len(distinct)} different values; "
            "use problem=regression, or give its classes names"
        )


def _ends_in_its_sum(values: Array) -> bool:
    """A totals row without a label."""
    if len(values) < 4:
        return False
    others, last = values[:-1], values[-1]
    return bool(
        abs(last) > 2 * np.abs(others).max() and np.isclose(last, others.sum(), rtol=1e-5, atol=0)
    )
