"""FCM, ICFA, FPCFA and PCI, with both exponents at 2. Equations: docs/island-paper.md.

All four alternate between shares and centres. `x` is (samples, inputs), `y` is (samples,), both
in [0, 1], and other matrices are (centres, samples).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist

from rbfmo.arrays import Array

Method = Literal["fcm", "icfa", "fpcfa", "pci"]
# Maps the costs D to the shares a, and to the objective that those shares give.
Partition = Callable[[Array], tuple[Array, float]]

_MIN_COST = 1e-12  # a sample on a centre would otherwise divide by zero
_ITERATIONS, _TOLERANCE = 25, 1e-3
_SETTLING = 3  # iterations before a centre's migration is judged
_NUDGE = 0.02  # identical centres never separate, and a centre on a sample never leaves it


@dataclass(frozen=True)
class Clusters:
    centres: Array
    outputs: Array | None  # FCM estimates none

    def distances(self, x: Array) -> Array:
        return cdist(self.centres, x, "sqeuclidean") + _MIN_COST

    def gaps(self, y: Array) -> Array | float:
        return 1.0 if self.outputs is None else (y - self.outputs[:, None]) ** 2 + _MIN_COST

    def costs(self, x: Array, y: Array) -> Array:
        return self.distances(x) * self.gaps(y)


def _normalised_inverse(costs: Array, axis: int) -> Array:
    inverse: Array = 1 / costs
    return inverse / inverse.sum(axis=axis, keepdims=True)


def fuzzy(costs: Array) -> tuple[Array, float]:
    shares = _normalised_inverse(costs, axis=0) ** 2  # (1)
    return shares, float(np.vdot(shares, costs))


def fuzzy_possibilistic(costs: Array) -> tuple[Array, float]:
    # Equation (4).
    shares = _normalised_inverse(costs, axis=0) ** 2 + _normalised_inverse(costs, axis=1) ** 2
    return shares, float(np.vdot(shares, costs))


def possibilistic(start_costs: Array) -> Partition:
    weights = fuzzy(start_costs)[0]
    eta = ((weights * start_costs).sum(axis=1) / weights.sum(axis=1))[:, None]  # (7)

    def partition(costs: Array) -> tuple[Array, float]:
        t = 1 / (1 + costs / eta)  # (5)
        u = _normalised_inverse(t * costs, axis=0)  # (6)
        return (u * t) ** 2, float(np.vdot(u**2, t**2 * costs + eta * (1 - t) ** 2))

    return partition


def iterate(clusters: Clusters, partition: Partition, x: Array, y: Array) -> Clusters:
    shares = partition(clusters.costs(x, y))[0]
    pull = shares * clusters.gaps(y)
    moved = replace(clusters, centres=pull @ x / pull.sum(axis=1, keepdims=True))  # (2)
    if clusters.outputs is None:
        return moved
    pull = shares * moved.distances(x)
    return replace(moved, outputs=pull @ y / pull.sum(axis=1))  # (3)


def migrate(
    clusters: Clusters, partition: Partition, x: Array, y: Array, rng: np.random.Generator
) -> Clusters:
    """Of the centres above the mean distortion, move the least to the most, if it helps."""
    costs = clusters.costs(x, y)
    shares, before = partition(costs)
    distortions = (shares * costs).sum(axis=1)
    above = np.flatnonzero(distortions > distortions.mean())
    if clusters.outputs is None or len(above) < 2:
        return clusters
    source, target = above[np.argmin(distortions[above])], np.argmax(distortions)
    centres, outputs = clusters.centres.copy(), clusters.outputs.copy()
    centres[source] = centres[target] + rng.normal(0, _NUDGE, x.shape[1])
    outputs[source] = outputs[target]
    trial = Clusters(centres, outputs)
    for _ in range(_SETTLING):
        trial = iterate(trial, partition, x, y)
    return trial if partition(trial.costs(x, y))[1] < before else clusters


def cluster(method: Method, x: Array, y: Array, count: int, rng: np.random.Generator) -> Clusters:
    def converge(clusters: Clusters, partition: Partition) -> Clusters:
        for _ in range(_ITERATIONS):
            previous, clusters = (
                clusters,
                migrate(iterate(clusters, partition, x, y), partition, x, y, rng),
            )
            if np.abs(clusters.centres - previous.centres).max() < _TOLERANCE:
                break
        return clusters

    start = Clusters(
        x[rng.choice(len(x), count, replace=False)] + rng.normal(0, _NUDGE, (count, x.shape[1])),
        None,
    )
    if method == "fcm":
        return converge(start, fuzzy)
    # The first outputs come from a pass in which every gap is 1.
    pull = fuzzy(start.distances(x))[0] * start.distances(x)
    start = replace(start, outputs=pull @ y / pull.sum(axis=1))
    if method == "fpcfa":
        return converge(start, fuzzy_possibilistic)
    icfa = converge(start, fuzzy)
    return icfa if method == "icfa" else converge(icfa, possibilistic(icfa.costs(x, y)))
