"""Predictions for rows that neither the search nor the fit saw, and what they promise."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

from rbfmo.arrays import Array, Indices, Mask
from rbfmo.data.dataset import Rows
from rbfmo.data.wild import tail, tail_index
from rbfmo.learning.candidates import Candidate, least_loss
from rbfmo.learning.promise import Promise
from rbfmo.learning.tasks import Classes, Task

_TAIL = 0.95  # each end of the range
# A figure from new rows is as noisy as ours, and a refitted model's true error varies as well.
_NOISE_FACTOR, _MODEL_SPREAD = 2.5, 0.04
_MOST_DOUBT = 0.7  # from the tail alone, which then widens the range about sixfold


@dataclass(frozen=True, eq=False)
class HeldOut:
    task: Task
    rows: Rows
    fold: Indices  # in which each row was held out

    def __getitem__(self, chosen: Mask) -> "HeldOut":
        return HeldOut(self.task, self.rows[chosen], self.fold[chosen])

    def losses(self, predicted: Array) -> Array:
        return self.task.losses(predicted, self.rows.target)

    def error(self, predicted: Array) -> float:
        return self.task.error(self.rows.mean(self.losses(predicted)))

    def standard_error(self, losses: Array) -> float:
        """Of the mean of these losses. The rows of a group rise and fall together."""
        groups = np.arange(len(losses)) if self.rows.groups is None else self.rows.groups
        return self._between(groups, losses)

    def promise(self, predicted: Array, candidate: Candidate, lacking: float) -> Promise:
        """`lacking` is the share of the final model's rows that the folds' models did not have.

        Those are worse for it. As in Burman's corrected cross-validation, that share of the gap
        between the held-out loss and the training loss is taken off. More rows only help a model
        that has found something, so the gap counts as no more than its lead on the constant.
        """
        losses = self.losses(predicted)
        mean = self.rows.mean(losses)
        trained = candidate.train_task_loss
        constant = self.task.forecast(self.task.constant(self.rows)[None]).predicted
        lead = self.rows.mean(self.losses(constant.repeat(len(losses)))) - mean
        corrected = mean - lacking * max(min(mean - trained, lead), 0)
        error = self.task.error(max(corrected, least_loss(trained, self.standard_error(losses))))
        # Folds that disagree, as periods do when the data drifts, widen the range.
        noise = max(self.standard_error(losses), self._between(self.fold, losses))
        if isinstance(self.task, Classes):
            costs = self.task.cost_matrix
            # One more row of the dearest error, so that no error at all promises no certainty.
            noise = np.hypot(noise, np.ptp(costs) / len(losses))
            reach = special.ndtri(_TAIL) * np.sqrt(_NOISE_FACTOR) * noise
            low, high = np.clip([error - reach, error + reach], costs.min(), costs.max()).tolist()
            return Promise(error, low, high)
        # A heavy-tailed target may bring new rows far beyond all of ours. With the tail index g, a
        # mean square over n rows varies by about n^(2g - 1) of itself.
        index = tail_index(tail(self.rows.target, math.isqrt(len(losses))))
        doubt = max(noise / (mean or 1), min(len(losses) ** (2 * index - 1) / 2, _MOST_DOUBT))
        # Two mean squares have an F ratio, here with Satterthwaite's degrees of freedom. They are
        # few where a few rows carry the error, and the range then grows quickly.
        freedom = 2 / (_NOISE_FACTOR * doubt**2 + _MODEL_SPREAD**2)
        factor = float(np.sqrt(special.fdtri(freedom, freedom, _TAIL)))
        return Promise(error, error / factor, error * factor)

    def _between(self, clusters: Indices, losses: Array) -> float:
        weights = np.ones(len(losses)) if self.rows.weights is None else self.rows.weights
        excess = np.bincount(clusters, weights * (losses - self.rows.mean(losses)))
        count = int(np.count_nonzero(np.bincount(clusters)))
        return float(linalg.norm(excess) * np.sqrt(count / max(count - 1, 1)) / weights.sum())
