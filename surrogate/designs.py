"""Where to look before anything is known."""

import math
from itertools import product

import numpy as np
from scipy.stats import qmc

from surrogate.space import Array, Space


def sobol(space: Space, count: int, seed: int) -> Array:
    """A larger count continues the same sequence."""
    quantiles = qmc.Sobol(len(space), rng=seed).random_base2(math.ceil(math.log2(max(count, 1))))
    return space.spread(quantiles[:count])


def grid(space: Space, count: int, seed: int) -> Array:
    """The most even grid of at most `count` points that includes the bounds: 5 x 4 x 3 for 60."""
    limits = [dimension.levels for dimension in space.dimensions.values()]
    levels = [1] * len(space)
    while growable := [
        axis
        for axis, level in enumerate(levels)
        if level < limits[axis] and math.prod(levels) // level * (level + 1) <= count
    ]:
        levels[min(growable, key=levels.__getitem__)] += 1
    ticks = [np.linspace(0, 1, level) if level > 1 else [0.5] for level in levels]
    return space.spread(np.array(list(product(*ticks))))


DESIGNS = {"sobol": sobol, "grid": grid}
