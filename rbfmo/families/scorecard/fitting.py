"""A card's weights on some rows, the conditions that would add most, and whole points."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.schema import Schema
from rbfmo.families.conditions import Condition
from rbfmo.learning.linear_algebra import solve
from rbfmo.learning.losses import Logistic, Solved

Card = tuple[Condition, ...]  # the genome: sorted, and without points, which are solved

# On each weight. The search picks conditions partly to suit the noise, so they need a firm one.
_PENALTY = 1.5
_LOOSE = 1e-3  # on the base and the step
_SCALES = 12  # that are tried before rounding
_CACHED = 8_000_000  # numbers


class Fitter:
    def __init__(self, schema: Schema, inputs: Array, loss: Logistic) -> None:
        self._schema, self.inputs, self.loss = schema, np.asfortranarray(inputs), loss
        self._shares = loss.counts / loss.counts.sum()
        self.solved = lru_cache(max(_CACHED // (20 * len(inputs)), 4))(self._solved)

    def __reduce__(self) -> tuple[object, ...]:
        return Fitter, (self._schema, self.inputs, self.loss)  # workers start with an empty cache

    def met(self, conditions: Sequence[Condition]) -> Array:
        """1 where a row meets a condition: (conditions, rows)."""
        columns = self._schema.inputs
        met = [c.holds(self.inputs[:, c.column], columns[c.column]) for c in conditions]
        return np.array(met, float).reshape(len(conditions), len(self.inputs))

    def cost(self, card: Card) -> float:
        """The penalised log loss."""
        solved = self.solved(card)
        deviance = solved.loss + _PENALTY * np.vdot(solved.weights, solved.weights)
        return float(deviance / (2 * self.loss.counts.sum()))

    def gains(self, card: Card, options: Sequence[Condition]) -> Array:
        """The fall in deviance if each option joined the card, by Rao's score test."""
        solved = self.solved(card)
        assert solved.mix is not None
        columns = self._centred(self.met(options)) * solved.mix
        overlap = solved.design @ columns.T
        explained = np.einsum("ij,ij->j", overlap, solve(solved.factor, overlap))
        novelty = np.einsum("ij,ij->i", columns, columns) - explained
        return (columns @ solved.residual) ** 2 / (novelty + _PENALTY)

    def savings(self, card: Card) -> Array:
        """The rise in deviance if each condition went, by Wald's test."""
        solved = self.solved(card)
        variances = solve(solved.factor, np.eye(len(card) + 1)).diagonal()
        return (solved.weights[:, 0] ** 2 / variances)[:-1]

    def rounded(self, card: Card, most: int) -> tuple[list[int], float, float]:
        """Whole points near the weights, and the second class's log odds at 0 and per point."""
        solved, met = self.solved(card), self.met(card)
        weights, points = solved.weights[:-1, 0], np.zeros(len(card))
        if weights.any():
            points = _whole(weights, (solved.factor @ solved.factor.T)[:-1, :-1], most)
        # Fitted to the card's own probabilities, so that the step is as cautious as they are.
        chances = self.loss.predicted(solved.weights, self._basis(met))[0]
        own = Logistic(chances, self.loss.counts, self.loss.prior)
        step, base = own.solved(self._basis((points @ met)[None]), _LOOSE, None).weights[:, 0]
        base += np.diff(np.log(own.prior))[0] - step * points @ met @ self._shares
        return points.astype(int).tolist(), float(base), float(step)

    def _solved(self, card: Card) -> Solved:
        return self.loss.solved(self._basis(self.met(card)), _PENALTY, None)

    def _basis(self, columns: Array) -> Array:
        return np.vstack([self._centred(columns), np.ones(len(self.inputs))])

    def _centred(self, columns: Array) -> Array:
        return columns - (columns @ self._shares)[:, None]


def _whole(weights: Array, curvature: Array, most: int) -> Array:
    """Of several scales, the one at which rounding, mended a point at a time, loses least."""

    def mended(ideal: Array) -> Array:
        points = ideal.round().clip(-most, most)
        while True:
            pull = curvature @ (ideal - points)
            gains = 2 * np.abs(pull) - curvature.diagonal()
            gains[np.abs(points + np.sign(pull)) > most] = 0
            if gains.max() <= 1e-9:
                return points
            points[gains.argmax()] += np.sign(pull[gains.argmax()])

    def kept(points: Array) -> float:
        """The share of the weights' effect that these points have, at their best scale."""
        lengths = (points @ curvature @ points) * (weights @ curvature @ weights)
        return round(float((points @ curvature @ weights) ** 2 / lengths), 3) if lengths else 0.0

    tops = np.linspace(1, 1.2 * most, _SCALES)  # smaller points win a tie
    return max((mended(weights * top / np.abs(weights).max()) for top in tops), key=kept)
