"""Choosing between forms of a family, such as links, before the search."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.dataset import Rows
from rbfmo.evolution.operators import merged
from rbfmo.evolution.state import Plan
from rbfmo.learning.candidates import peers
from rbfmo.learning.family import Family
from rbfmo.learning.folds import FoldPlan, search_fold
from rbfmo.learning.splits import Split
from rbfmo.learning.tasks import Numbers

_MAX_ROWS = 1_000  # that a sketch learns from
_ENOUGH = 500  # held-out rows
_SKETCHES = 6  # of each form, before the first is given up
_CLEARLY = 0.92  # of the first form's error; a lesser lead of a small sketch does not last


def best_form(family: Family[Any], plan: Plan, splits: Sequence[Split]) -> Family[Any]:
    """The first form, unless another's sketches have clearly less error on held-out rows.

    A sketch is often stuck, so another form has to keep its lead as each gets further tries.
    """
    forms = family.forms()
    if len(forms) == 1 or not splits:
        return forms[0]
    start = replace(merged(plan.specialities), start=1)
    migration = replace(plan.migration, links=())
    sketch = FoldPlan(replace(plan, specialities=[start], migration=migration, generations=0), 0)
    checked = np.cumsum([len(held) for _, held in splits])
    used = splits[: 1 + int(np.searchsorted(checked, _ENOUGH))]
    parts = [(family.rows[train].at_most(_MAX_ROWS), family.rows[held]) for train, held in used]
    errors = np.full(len(forms), np.inf)
    for stream in range(0, _SKETCHES, len(parts)):
        errors = np.minimum(errors, [_sketched(form, sketch, parts, stream) for form in forms])
        if not (best := int(np.argmin([_CLEARLY * errors[0], *errors[1:]]))):
            break
    return forms[best]


def _sketched(
    form: Family[Any], sketch: FoldPlan, parts: Sequence[tuple[Rows, Rows]], stream: int
) -> float:
    """`parts` has each fold's training and held-out rows."""
    predicted = []
    for index, (train, held) in enumerate(parts, start=stream):
        models = peers(search_fold(form.sketch(train), sketch, index), len(train))
        predicted.append(np.mean([model.predict_encoded(held.inputs) for model in models], axis=0))
    rows = Rows.joined([held for _, held in parts])
    # Within the targets' range, as a sketch strays further beyond it than a finished model does.
    return _error(form, np.concatenate(predicted).clip(rows.target.min(), rows.target.max()), rows)


def _error(form: Family[Any], predicted: Array, rows: Rows) -> float:
    """A geometric mean of errors in the target's units, since the RMSE may rest on a few rows.

    Half its weight is on the absolute error on the link's scale, brought back as by Box and Cox.
    """
    task, misses = form.task, np.abs(predicted - rows.target)
    assert isinstance(task, Numbers)
    linked = task.linked(rows.target)
    stretch = np.exp(rows.mean(linked)) if task.link == "log" else 1.0
    on_its_scale = stretch * rows.mean(np.abs(task.linked(predicted) - linked))
    return float(rows.mean(misses**2) ** 0.125 * rows.mean(misses) ** 0.25 * on_its_scale**0.5)
