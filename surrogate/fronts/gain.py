"""The hypervolume that a point can be expected to add.

Seen from the reference point, a front's volume is the mean over directions of the m-th power of
how far the front reaches in each (Zhang and Golovin, 2020). That works for any number m of
objectives, and has a gradient.
"""

import numpy as np
import torch
from scipy.special import ndtri
from scipy.stats import qmc
from torch import Tensor

from surrogate.descent import Surface
from surrogate.fronts.models import Models
from surrogate.space import Array

_DIRECTIONS, _DRAWS = 256, 8


def expected_gain(
    models: Models,
    front: Array,
    ideal: Array,
    reference: Array,
    doubt: float,
    rng: np.random.Generator,
) -> Surface:
    """Minus the log of the expected gain over `front`, times the chance of keeping the limits.

    `doubt` scales the models' deviation.
    """
    count = len(reference)
    slowness = torch.as_tensor(1 / _directions(count, rng)).float()
    corner, box = torch.as_tensor(reference), torch.as_tensor(reference - ideal)

    def reach(values: Tensor) -> Tensor:
        inside = ((corner - values) / box).clamp(0, 10).float()
        return (inside[..., None] * slowness).amin(-2) ** count

    reached = reach(torch.as_tensor(front)).amax(0)
    quantiles = ndtri((np.arange(_DRAWS) + 0.5) / _DRAWS)
    draws = rng.permuted(np.tile(doubt * quantiles, (len(models.goals.names), 1)), axis=1)

    def surface(points: Tensor) -> Tensor:
        belief = models.believe(points)
        values = models.objectives(belief, torch.as_tensor(draws))
        gain = (reach(values) - reached).clamp_min(0).mean((1, 2)).double()
        curiosity = 1e-9 * belief.deviation[:count].mean(0)  # decides where nothing is to be gained
        return belief.risk - (gain + curiosity).log()

    return surface


def _directions(count: int, rng: np.random.Generator) -> Array:
    """(count, directions): unit vectors, evenly spread over the positive orthant."""
    if count == 2:
        angles = (np.arange(_DIRECTIONS) + rng.uniform(0.01, 0.99)) / _DIRECTIONS * np.pi / 2
        return np.array([np.cos(angles), np.sin(angles)])
    normal = ndtri(0.5 + qmc.Sobol(count, rng=rng).random(_DIRECTIONS).T / 2) + 1e-9
    return normal / np.linalg.norm(normal, axis=0)
