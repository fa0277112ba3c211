"""Moving effort to the operators and the islands that gain."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from rbfmo.arrays import Array
from rbfmo.evolution.indicators import spans
from rbfmo.evolution.problem import Solutions, points_of

Credit = Mapping[str, Sequence[float]]  # per operator, its recent gain and its recent children

_FADING = 0.9  # per generation
# This much is always shared evenly. What gains now is often what leads into a local optimum.
_EVEN_SHARE = 0.5


def shares(gains: Sequence[float], costs: Sequence[float]) -> Array:
    rates = np.array(gains) / np.maximum(costs, 1e-9) + 1e-300
    return _EVEN_SHARE / len(rates) + (1 - _EVEN_SHARE) * rates / rates.sum()


def chances(names: Sequence[str], credit: Credit) -> Array:
    return shares(*zip(*(credit.get(name, (0.0, 0.0)) for name in names), strict=True))


def credited(
    credit: Credit,
    parents: Solutions,
    survivors: Solutions,
    makers: Sequence[Sequence[str]],
    made: Counter[str],
) -> Credit:
    """Add a generation. `makers` has the operators of each surviving child."""
    gains: dict[str, float] = dict.fromkeys(made, 0.0)
    for gain, names in zip(_gains(parents, survivors), makers, strict=True):
        for name in names:
            gains[name] += gain
    return {
        name: [_FADING * gain + gains.get(name, 0), _FADING * count + made[name]]
        for name, (gain, count) in (dict.fromkeys(made, (0.0, 0.0)) | dict(credit)).items()
    }


def _gains(parents: Solutions, survivors: Solutions) -> list[float]:
    """Each child's share of the progress: by how far it dominates a parent. Filling a gap is easy,
    and counts only where nothing else is gained."""
    gains = np.ones(len(survivors))
    if survivors and parents[-1].violation == 0:
        old = points_of(parents)
        ahead = (old - points_of(survivors)[:, None]) / spans(old)
        gains = np.maximum(ahead.min(axis=2).max(axis=1), 0) + 1e-12
    return (gains / gains.sum()).tolist()


def divided(total: int, weights: Sequence[float] | Array) -> list[int]:
    """Whole numbers that add up to `total`, in these proportions."""
    edges = np.round(total * np.cumsum(weights) / np.sum(weights)).astype(int)
    return np.diff(edges, prepend=0).tolist()
