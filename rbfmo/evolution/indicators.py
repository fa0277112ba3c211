"""How good a set of points is."""

from collections.abc import Sequence

import moocore
import numpy as np

from rbfmo.arrays import Array
from rbfmo.evolution.problem import Solutions, points_of


def hypervolume(solutions: Solutions, reference: Sequence[float], samples: int = 4096) -> float:
    return volume(points_of([s for s in solutions if s.violation == 0]), reference, samples)


def volume(points: Array, reference: Sequence[float], samples: int = 4096) -> float:
    """Hypervolume, approximated from `samples` where the exact one would take too long."""
    if len(points) == 0:
        return 0.0
    if len(reference) > 5 or (len(reference) > 3 and len(points) > samples // 2):
        return float(moocore.hv_approx(points, ref=list(reference), nsamples=samples))
    return float(moocore.hypervolume(points, ref=list(reference)))


def reference_beyond(points: Array) -> tuple[float, ...]:
    """A point a tenth of the range past the worst value of each objective."""
    return tuple((points.max(axis=0) + 0.1 * spans(points)).tolist())


def igd_plus(points: Array, target: Array) -> float:
    """IGD+ (Ishibuchi et al., 2015), with each objective scaled to its range on `target`."""
    return float(moocore.igd_plus(points / spans(target), ref=target / spans(target)))


def spans(points: Array) -> Array:
    ranges = points.max(axis=0) - points.min(axis=0)
    return np.where(ranges > 0, ranges, 1.0)


def scaled(points: Array) -> Array:
    """Each objective from 0 to 1."""
    return (points - points.min(axis=0)) / spans(points)
