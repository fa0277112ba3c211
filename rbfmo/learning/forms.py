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
_CLEARLY = 0.92  # of the first form's error; a lesser lead of a small sketch does not last


def best_form(family: Family[Any], plan: Plan, splits: Sequence[Split]) -> Family[Any]:
    """The first form, unless another's sketches have clearly less error on held-out rows."""
    forms = family.forms()
    if len(forms) == 1 or not splits:
        return forms[0]
    start = replace(merged(plan.specialities), start=1)
    migration = replace(plan.migration, links=())
    sketch = FoldPlan(replace(plan, specialities=[start], migration=migration, generations=0), 0)
    checked: list[Rows] = []
    predicted: list[list[Any]] = [[] for _ in forms]
    for index, (train, held) in enumerate(splits):
        if sum(map(len, checked)) >= _ENOUGH:
            break
        checked.append(family.rows[held])
        rows = family.rows[train].at_most(_MAX_ROWS)
        for form, own in zip(forms, predicted, strict=True):
            models = peers(search_fold(form.sketch(rows), sketch, index), len(rows))
            own.append(np.mean([m.predict_encoded(checked[-1].inputs) for m in models], axis=0))
    rows = Rows.joined(checked)
    # Within the targets' range, as a sketch strays further beyond it than a finished model does.
    kept = (np.concatenate(own).clip(rows.target.min(), rows.target.max()) for own in predicted)
    errors = [_error(form, own, rows) for form, own in zip(forms, kept, strict=True)]
    return forms[int(np.argmin([_CLEARLY * errors[0], *errors[1:]]))]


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
