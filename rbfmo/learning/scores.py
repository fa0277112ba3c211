"""How good a forecast is on some rows, in the measures that people know."""

from collections.abc import Iterable

import numpy as np

from rbfmo.arrays import Array, Mask
from rbfmo.data.columns import Column
from rbfmo.data.dataset import Rows
from rbfmo.learning.tasks import Classes, Forecast, Task, log_losses

Scores = dict[str, float]  # NaN where the rows cannot tell


def scores(task: Task, column: Column, forecast: Forecast, rows: Rows) -> Scores:
    """`column` is the target's."""
    (predicted, probabilities), target = forecast, rows.target
    error = task.error(rows.mean(task.losses(predicted, target)))
    if not isinstance(task, Classes):
        return {"rmse": error}
    by_class = [
        (
            auc(probabilities[:, code], target == code, rows.counts),
            _share(predicted == code, target == code, rows.counts),
            _share(target == code, predicted == code, rows.counts),
        )
        for code in telling_classes(column, np.unique(target).astype(int).tolist())
    ]
    means = np.ma.masked_invalid(by_class).mean(axis=0).filled(np.nan).tolist()
    return {
        "cost": error,
        "log_loss": rows.mean(log_losses(probabilities, target)),
        **dict(zip(("auc", "recall", "precision"), means, strict=True)),
    }


def positive_class(target: Column) -> int | None:
    """Of two classes, the rarer one in training."""
    if len(target.categories) > 2:
        return None
    return int(min(reversed(target.shares), key=lambda pair: pair[1], default=(1, 0))[0])


def telling_classes(target: Column, codes: Iterable[int]) -> list[int]:
    """These classes; but of two, the rarer one says it all."""
    positive = positive_class(target)
    return list(codes) if positive is None else [positive]


def auc(score: Array, positive: Mask, weights: Array) -> float:
    """The chance that a positive row scores above a negative one, with ties counted half."""
    ranks = np.unique(score, return_inverse=True)[1]
    ups, downs = (np.bincount(ranks, weights * side) for side in (positive, ~positive))
    pairs = ups.sum() * downs.sum()
    return float(ups @ (downs.cumsum() - downs / 2) / pairs) if pairs else np.nan


def _share(hit: Mask, among: Mask, weights: Array) -> float:
    return float(np.average(hit[among], weights=weights[among])) if among.any() else np.nan
