"""Networks for the probabilities of classes."""

import math
from dataclasses import dataclass

import numpy as np

from rbfmo.arrays import Array
from rbfmo.families.network.family import NetworkFamily
from rbfmo.families.network.fit import Fit
from rbfmo.families.network.network import Network
from rbfmo.learning.family import ClassFamily
from rbfmo.learning.losses import Logistic

_GENERATIONS = 10  # a row says less of a class than of a number, and a longer search fits noise


@dataclass(kw_only=True, eq=False)
class ClassNetworks(NetworkFamily, ClassFamily[Network]):
    most_by_default = 160

    @property
    def outputs(self) -> int:
        return len(self.task.labels) - 1

    @property
    def generations(self) -> int:
        # Each further class makes every step dearer.
        return math.ceil(_GENERATIONS / self.outputs)

    def loss(self, answers: Array, counts: Array | None) -> Logistic:
        counts = np.ones(len(answers)) if counts is None else counts
        return Logistic(np.ascontiguousarray(answers.T), counts, self.task.constant(self.rows))

    def output_weights(self, fit: Fit) -> Array:
        """Each class's log odds against the first."""
        loss = fit.sample.loss
        assert isinstance(loss, Logistic)
        scores = fit.weights @ loss.contrasts.T
        scores[-1] += np.log(loss.prior)
        return scores[:, 1:] - scores[:, :1]
