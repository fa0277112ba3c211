"""The output weights that are best for a basis, under squared error or the logistic loss.

Either loss is handed on as a least-squares problem, so one descent and one set of operators serve
both. With C outputs, each row becomes C samples.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from rbfmo.arrays import Array
from rbfmo.learning.linear_algebra import cholesky, solve

_MAX_STEPS = 30
_SETTLED = 1e-4  # of the deviance: what a further Newton step may still promise
_LEAST_PROBABILITY = 1e-9
# Rows that are fitted with near certainty add no curvature, so Laplace's method charges too little.
_LOGISTIC_OCCAM = 1.5


class Solved(NamedTuple):
    weights: Array  # (basis, outputs)
    loss: float  # the sum of squares, or the deviance
    residual: Array  # (samples,)
    mix: Array | None  # (outputs, samples): how much of each output a sample sees; None for all 1
    design: Array  # (weights, samples): the residual's derivatives, less the sign
    factor: Array  # of the weights' curvature


@dataclass(frozen=True, eq=False)
class Squares:
    target: Array  # standardised
    counts: Array | None = None  # the rows' weights, with a mean of 1

    outputs: ClassVar[int] = 1
    constant_error: ClassVar[float] = 1.0

    @cached_property
    def _mix(self) -> Array | None:
        return None if self.counts is None else np.sqrt(self.counts)[None]

    def solved(self, basis: Array, penalty: float, near: Array | None) -> Solved:
        mix = self._mix
        design, target = (
            (basis, self.target) if mix is None else (basis * mix, self.target * mix[0])
        )
        factor = _factor(design @ design.T, penalty)
        weights = solve(factor, design @ target)
        residual = target - weights @ design
        return Solved(weights[:, None], float(residual @ residual), residual, mix, design, factor)

    def noise(self, loss: float, parameters: float) -> float:
        """The variance of a sample."""
        return loss / max(len(self.target) - parameters, 1)

    def error(self, cost: float, occam: float, left_out: float) -> float:
        """The geometric mean of the evidence and the leave-one-out error, each as an RMSE."""
        rows = len(self.target)
        return float(np.sqrt(np.sqrt(cost * left_out) / rows * np.exp(occam / rows)))


@dataclass(frozen=True, eq=False)
class Logistic:
    """Softmax regression. The outputs are contrasts, so that the penalty favours no class."""

    truth: Array  # (classes, rows): 1 at a row's class, or a teacher's probabilities
    counts: Array
    prior: Array  # the classes' shares, which all-zero weights predict

    @property
    def outputs(self) -> int:
        return len(self.prior) - 1

    @property
    def constant_error(self) -> float:
        return float(-self.prior @ np.log(self.prior))

    @cached_property
    def contrasts(self) -> Array:
        """Helmert's, as (classes, outputs). With two classes the output is the log odds."""
        k, j = np.ogrid[: self.outputs + 1, 1 : self.outputs + 1]
        return ((k == j) * j - (k < j)) / np.sqrt(2 * j * (j + 1))

    @property
    def target(self) -> Array:
        return self.truth.argmax(axis=0).astype(float)

    def solved(self, basis: Array, penalty: float, near: Array | None) -> Solved:
        """By Newton's method, from the weights `near`."""
        basis = basis[:, : len(self.counts)]
        weights = np.zeros((len(basis), self.outputs)) if near is None else near
        probabilities, loss = self.predicted(weights, basis)
        for _ in range(_MAX_STEPS):
            factor = _factor(self._curvature(basis, probabilities), penalty)
            misses = self.contrasts.T @ (self.truth - probabilities) * self.counts
            pull = (basis @ misses.T - penalty * weights).ravel()
            step = solve(factor, pull).reshape(weights.shape)
            cost = loss + penalty * np.vdot(weights, weights)
            if np.vdot(step, pull) < _SETTLED * (cost + 1):
                break
            for halvings in range(_MAX_STEPS):
                trial = weights + step / 2**halvings
                probabilities, loss = self.predicted(trial, basis)
                if loss + penalty * np.vdot(trial, trial) < cost:
                    break
            weights = trial
        mix, residual = self._linearised(probabilities)
        design = basis[:, None, None] * mix.reshape(self.outputs, self.outputs, -1)
        return Solved(weights, loss, residual, mix, design.reshape(weights.size, -1), factor)

    def _curvature(self, basis: Array, p: Array) -> Array:
        """The design's Gram matrix, or at least its upper triangle, in a C-th of the time."""
        if self.outputs == 1:
            design = basis * np.sqrt(self.counts * p[0] * p[1])
            return design @ design.T
        means, count = self.contrasts.T @ p, self.outputs
        squares = np.einsum("kc,kd->cdk", self.contrasts, self.contrasts) @ p
        # Single precision only steers the step. The gradient, which sets its end, is exact.
        covariances = ((squares - means[:, None] * means) * self.counts).astype(np.float32)
        single, flat = basis.astype(np.float32), covariances.reshape(count**2, -1)
        gram = np.zeros((len(basis), count, len(basis), count))
        for n, function in enumerate(single):
            block = (single[n:] @ (flat * function).T).reshape(-1, count, count)
            gram[n, :, n:] = block.transpose(1, 0, 2)
        return gram.reshape(len(basis) * count, -1)

    def predicted(self, weights: Array, basis: Array) -> tuple[Array, float]:
        """The probabilities, as (classes, rows), and their deviance."""
        scores = (self.contrasts @ weights.T) @ basis + np.log(self.prior)[:, None]
        scores -= scores.max(axis=0)
        odds = np.exp(scores)
        total = odds.sum(axis=0)
        surprise = np.log(total) - np.einsum("kn,kn->n", scores, self.truth)
        return np.maximum(odds / total, _LEAST_PROBABILITY), 2 * float(self.counts @ surprise)

    def _linearised(self, p: Array) -> tuple[Array, Array]:
        """Return `mix` and the residual.

        Sample m asks whether the class is m, given that it is not an earlier one. That gives the
        Cholesky factor of the softmax's Hessian (Tanabe and Sagae 1992).
        """
        mix = np.empty((self.outputs, self.outputs, p.shape[1]))
        residual = np.empty(mix.shape[1:])
        for m in range(self.outputs):
            later, own = p[m + 1 :].sum(axis=0), p[m]
            share = own / (own + later)
            spread = np.sqrt(self.counts * share * later)
            others = self.contrasts[m + 1 :].T @ p[m + 1 :] / later
            mix[:, m] = (self.contrasts[m, :, None] - others) * spread
            residual[m] = self.counts * (self.truth[m] - share * self.truth[m:].sum(0)) / spread
        return mix.reshape(self.outputs, -1), residual.ravel()

    def noise(self, loss: float, parameters: float) -> float:
        return 1.0

    def error(self, cost: float, occam: float, left_out: float) -> float:
        """The mean of the evidence and the leave-one-out error, each as a log loss."""
        return (cost + 2 * _LOGISTIC_OCCAM * occam + left_out) / (4 * len(self.counts))


Loss = Squares | Logistic


def _factor(gram: Array, penalty: float) -> Array:
    gram.flat[:: len(gram) + 1] += penalty
    return cholesky(gram)
