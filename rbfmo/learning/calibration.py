"""From held-out residuals to a model's intervals, after normalised conformal prediction."""

from dataclasses import replace

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.dataset import Rows
from rbfmo.learning.importance import total_effects
from rbfmo.learning.intervals import Curve, Intervals, Reach
from rbfmo.learning.linear_fits import ridge
from rbfmo.learning.model import COVERAGE, Model
from rbfmo.learning.tasks import Numbers

_LEVELS = np.linspace(0, 1, 201)
_MAX_ROWS = 5_000  # that the noise's curves are fitted to
_ROWS_PER_CURVE, _MAX_CURVES = 60, 10  # on inputs, the most important first
_KNOTS, _MAX_CATEGORIES = 4, 12
_PENALTIES = np.geomspace(1, 1e4, 9)
_SOFTENING = 0.3  # of the mean residual; without it the log would heed the tiny ones most
_RELIANCE_ROWS, _CELLS = (16, 256), 1_000_000
_OWN_ROWS = 2_000  # on which a model's intervals are checked
_DEVIATIONS = 3  # the leeway on the share of them that the intervals hold
_GAP = 0.05  # of an input's range: a wider stretch without values is a gap


class Calibration:
    def __init__(self, rows: Rows, held: Rows) -> None:
        """`rows` are those of the final models."""
        self._rows, self._held = rows, held
        self._own = rows.at_most(_OWN_ROWS)
        self._stretches: dict[int, tuple[float, tuple[float, ...]]] = {}

    def intervals(self, model: Model, predicted: Array, factor: float) -> Intervals:
        """`predicted` is for the held-out rows, by models that never saw them.

        This model's error is expected to be `factor` times theirs.
        """
        task, held = model.task, self._held
        assert isinstance(task, Numbers)
        centres = task.linked(predicted)
        residuals = factor * (task.linked(held.target) - centres)
        reliance = self._reliance(model, task)
        reaches = tuple(self._reach(model, column, effect) for column, effect in reliance.items())
        columns = [
            n for n in reliance if len(model.schema.inputs[n].categories) <= _MAX_CATEGORIES
        ][: min(len(held) // _ROWS_PER_CURVE, _MAX_CURVES)]
        knots = [_knots(centres)]
        for n in columns:
            categories = np.arange(len(model.schema.inputs[n].categories), dtype=float)
            knots.append(categories if len(categories) else _knots(held.inputs[:, n]))
        first, *others = _noise(np.vstack([centres, held.inputs[:, columns].T]), knots, residuals)
        intervals = Intervals(first, tuple(zip(columns, others, strict=True)), reaches)
        quantiles = _quantiles(residuals / intervals.spreads(held.inputs, centres), held)
        return replace(intervals, quantiles=_short(self._widened(quantiles, intervals, model)))

    def _widened(self, quantiles: Array, intervals: Intervals, model: Model) -> Array:
        """Wide enough for the model's own rows too, if they fall outside more often than by luck.

        With little noise, the misses are where each model happens to bend wrongly, and this one's
        are not where the folds' were.
        """
        own, task = self._own, model.task
        assert isinstance(task, Numbers)
        centres = task.linked(model.predict_encoded(own.inputs))
        scores = (task.linked(own.target) - centres) / intervals.spreads(own.inputs, centres)
        low, high = np.interp([(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], _LEVELS, quantiles)
        luck = _DEVIATIONS * np.sqrt(COVERAGE * (1 - COVERAGE) / len(own))
        if own.mean((scores < low) | (scores > high)) <= 1 - COVERAGE + luck:
            return quantiles
        both = np.array([quantiles, _quantiles(scores, own)])
        return np.where(_LEVELS < 0.5, both.min(axis=0), both.max(axis=0))

    def _reliance(self, model: Model, task: Numbers) -> dict[int, float]:
        inputs, used = self._rows.inputs, sorted(model.used_inputs)
        count = np.clip(_CELLS // (len(used) * inputs.shape[1] + 1), *_RELIANCE_ROWS)
        own, other = inputs[np.random.default_rng(0).integers(len(inputs), size=(2, count))]
        return total_effects(lambda rows: task.linked(model.expected(rows)), own, other, used)

    def _reach(self, model: Model, column: int, effect: float) -> Reach:
        if model.schema.inputs[column].kind == "text":
            return Reach(column, effect)
        if column not in self._stretches:
            cells = self._rows.inputs[:, column]
            known = np.sort(cells[~np.isnan(cells)])
            gaps = np.flatnonzero(np.diff(known) > _GAP * np.ptp(known))
            edges = known[[0, *np.column_stack([gaps, gaps + 1]).ravel(), -1]]
            self._stretches[column] = (float(known.std()) or 1.0, tuple(edges.tolist()))
        return Reach(column, effect, *self._stretches[column])


def _quantiles(scores: Array, rows: Rows) -> Array:
    order = np.argsort(scores, kind="stable")
    # A new row is as likely to fall in each of the n + 1 spaces between and around these.
    counts = rows.counts[order]
    ranks = (counts.cumsum() + (1 - counts) / 2) / (len(rows) + 1)
    return np.interp(_LEVELS, ranks, scores[order])


def _knots(cells: Array) -> Array:
    known = cells[~np.isnan(cells)]
    return np.unique(np.quantile(known, np.linspace(0.02, 0.98, _KNOTS)) if len(known) else [0.0])


def _noise(cells: Array, knots: list[Array], residuals: Array) -> list[Curve]:
    """Fit the log of the residuals' size by a curve in each row of `cells`.

    Leave-one-out sets the penalty, so where the noise is even the curves are level.
    """
    stride = 1 + len(residuals) // _MAX_ROWS
    sizes = np.abs(residuals[::stride])
    logs = np.log(sizes + _SOFTENING * sizes.mean() + 1e-100)
    hats = [
        np.nan_to_num(np.interp(own, places, heights))
        for own, places in zip(cells[:, ::stride], knots, strict=True)
        for heights in np.eye(len(places))
    ]
    weights, level = np.zeros(len(hats)), float(logs.mean())
    if len(logs) >= _ROWS_PER_CURVE:
        slopes = ridge(np.column_stack(hats), logs, np.ones(len(logs)), _PENALTIES)[:-1]
        # The softening flattens the curves, by about its own share.
        weights = slopes * (1 + _SOFTENING)
        level -= float(np.mean(weights @ hats))
    weights[: len(knots[0])] += level
    heights = np.split(weights, np.cumsum([len(places) for places in knots])[:-1])
    return [Curve(tuple(k.tolist()), _short(h)) for k, h in zip(knots, heights, strict=True)]


def _short(numbers: Array) -> tuple[float, ...]:
    return tuple(float(f"{number:.5g}") for number in numbers)
