"""What each input adds to one row's prediction."""

import numpy as np
import pandas as pd

from rbfmo.arrays import Array, Indices
from rbfmo.learning.explaining.subject import Subject
from rbfmo.learning.explaining.words import Words
from rbfmo.learning.tasks import Classes

_CELLS = 2_000_000  # at a time, to bound memory
_NAMED = 3  # reasons in the words


def reasons(subject: Subject, values: Array, predicted: Array) -> pd.DataFrame:
    """`baseline` and the columns `from_INPUT` add up to the prediction, or to `probability`."""
    output, columns = np.zeros(len(values), int), {}
    if len(subject.classes) > 1:
        output = predicted.astype(int)
    words, used = Words(subject), subject.profile.columns
    parts, baseline = _shapley(subject, values, output), subject.usual[output]
    if isinstance(subject.task, Classes):
        columns["probability_of"] = np.array(subject.task.labels)[subject.classes][output]
        columns["probability"] = subject.shown(values)[np.arange(len(values)), output]
    inputs = [subject.schema.inputs[n] for n in used]

    def in_words(cells: Array, own: Array) -> str:
        order = [
            n
            for n in np.argsort(-np.abs(own), kind="stable")
            if abs(own[n]) > 1e-9 * np.abs(own).max()
        ]
        named = [
            f"{inputs[n].name} = {inputs[n].text(cells[n])}: {words.signed(own[n])}"
            for n in order[:_NAMED]
        ]
        rest = [f"the rest: {words.signed(own[order[_NAMED:]].sum())}"] * (len(order) > _NAMED)
        return "; ".join([*named, *rest])

    columns["main_reasons"] = np.array([*map(in_words, values[:, used], parts)], object)
    shares = {f"from_{column.name}": own for column, own in zip(inputs, parts.T, strict=True)}
    return pd.DataFrame({**columns, "baseline": baseline, **shares})


def _shapley(subject: Subject, values: Array, output: Indices) -> Array:
    """Shapley values as (rows, inputs in use), by sampling orders (Štrumbelj and Kononenko, 2014).

    Each background row turns into the explained one, a cell at a time. The orders are the same for
    every row, and come in pairs of one and its reverse.
    """
    background, used = subject.background, np.array(subject.profile.columns, int)
    count, rng = len(background), np.random.default_rng(0)
    orders = rng.permuted(np.tile(np.arange(len(used)), (count, 1)), axis=1)
    orders[1::2] = orders[::2, ::-1]
    parts, each = np.zeros((len(values), len(used))), np.arange(count)
    size, start = max(_CELLS // background.size, 1), subject.shown(background).T
    for first in range(0, len(values), size):
        some = slice(first, first + size)
        rows, outputs = np.tile(background, (len(values[some]), 1, 1)), output[some]
        before = start[outputs]
        for turn in orders.T:
            rows[:, each, used[turn]] = values[some][:, used[turn]]
            shown = subject.shown(np.concatenate(rows)).reshape(len(rows), count, -1)
            after = shown[np.arange(len(rows)), :, outputs]
            parts[some] += (after - before) @ np.eye(len(used))[turn] / count
            before = after
    return parts
