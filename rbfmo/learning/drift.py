"""Which of a model's inputs are spread otherwise in new rows than they were in training."""

import math
from collections.abc import Iterator

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.cells import UNSEEN
from rbfmo.data.columns import Column
from rbfmo.data.dataset import Rows
from rbfmo.learning.model import Model
from rbfmo.learning.profile import Marginal

_SHIFT = 0.1  # of the rows; a smaller shift may be real, but seldom matters
_STRANGE, _FEWEST_STRANGE = 0.05, 5  # rows with values that training never had
_FALSE_ALARMS = 0.01  # for all inputs together


def drifted(model: Model, rows: Rows) -> dict[str, str]:
    """For each such input in use, what has changed."""
    marginals = {m.column: m for m in model.profile.marginals} if model.profile else {}
    trained = model.profile.rows if model.profile else math.inf
    chance = _FALSE_ALARMS / max(len(model.used_inputs), 1)
    found = {}
    for index in sorted(model.used_inputs):
        column, cells = model.schema.inputs[index], rows.inputs[:, index]
        changes = list(_strange(column, cells, trained))
        if (marginal := marginals.get(index)) and not (changes and column.kind == "date"):
            changes += _shifts(column, marginal, cells, rows.counts, trained, chance)
        if changes:
            found[column.name] = "; ".join(changes)
    return found


def _strange(column: Column, cells: Array, trained: float) -> Iterator[str]:
    strange, is_text = column.strange(cells), column.kind == "text"
    what = "in categories that training lacked" if is_text else "outside the training range"
    # By chance, a share of about 2 / trained falls outside.
    if strange.sum() >= _FEWEST_STRANGE and strange.mean() > _STRANGE + 8 / trained:
        yield f"{strange.mean():.0%} of rows are {what}"


def _shifts(
    column: Column, before: Marginal, cells: Array, counts: Array, trained: float, chance: float
) -> Iterator[str]:
    known = ~np.isnan(cells)
    blank = float(np.average(~known, weights=counts))
    if abs(blank - before.blank) > _limit(_variance(counts, trained), chance):
        yield _moved("blank", blank, before.blank)
    if not known.any() or before.blank == 1:
        return
    cells, counts = cells[known], counts[known]
    variance, shares = _variance(counts, trained * (1 - before.blank)), counts / counts.sum()
    if column.kind == "text":
        bins = len(column.categories) + 1
        now = np.bincount((cells - UNSEEN).astype(int), shares, bins)
        then = np.bincount((before.values - UNSEEN).astype(int), before.shares, bins)
        # The total variation distance, less what it would be by chance.
        usual = np.sqrt(then * (1 - then) * variance / (2 * np.pi)).sum()
        if np.abs(now - then).sum() / 2 - usual > _limit(variance, chance):
            most = int(np.argmax(np.abs(now - then)))
            yield _moved(column.text(most + UNSEEN), now[most], then[most])
        return
    # Kolmogorov's distance, at each stored value and just below it.
    order = np.argsort(cells)
    below = np.append(0, shares[order].cumsum())
    ends = {"right": before.shares.cumsum(), "left": before.shares.cumsum() - before.shares}
    gaps = [
        (below[np.searchsorted(cells[order], before.values, side)], then, side)  # type: ignore[call-overload]
        for side, then in ends.items()
    ]
    now, then, side = max(gaps, key=lambda gap: np.abs(gap[0] - gap[1]).max())
    most = int(np.argmax(np.abs(now - then)))
    if abs(now[most] - then[most]) > _limit(variance, chance):
        lower, upper = ("at most", "above") if side == "right" else ("below", "at least")
        value = column.text(before.values[most])
        if now[most] > then[most]:  # it speaks of the side that has grown
            yield _moved(f"{lower} {value}", now[most], then[most])
        else:
            yield _moved(f"{upper} {value}", 1 - now[most], 1 - then[most])


def _moved(what: str, now: float, then: float) -> str:
    return f"{now:z.0%} of rows are {what}, against {then:z.0%} in training"


def _variance(counts: Array, trained: float) -> float:
    """One over each sample's size, added up. Weighted rows count by Kish's formula."""
    return float(counts @ counts / counts.sum() ** 2 + 1 / trained)


def _limit(variance: float, chance: float) -> float:
    """A change in a share that matters, and that has at most this chance by luck (Hoeffding)."""
    return max(_SHIFT, math.sqrt(variance * math.log(2 / chance) / 2))
