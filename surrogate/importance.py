"""Which settings matter, as a model sees it."""

import numpy as np

from surrogate.ensemble import Ensemble
from surrogate.space import Array, Space

_POINTS = 512


def importance(model: Ensemble, space: Space) -> dict[str, Array]:
    """Per output, the share of its variance that involves each setting, by Jansen's estimator."""
    base, other = np.random.default_rng(0).random((2, _POINTS, len(space)))
    heights = model.estimate(space.spread(base))[1]
    variance, effects = heights.var(axis=-1), {}
    for column, name in enumerate(space.dimensions):
        changed = np.where(np.arange(len(space)) == column, other, base)
        squares = (model.estimate(space.spread(changed))[1] - heights) ** 2
        effects[name] = squares.mean(axis=-1) / 2 / np.where(variance > 0, variance, 1)
    return effects
