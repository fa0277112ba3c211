"""Results on a log-like scale, so that a few far ones cannot flatten the region that matters."""

import numpy as np
import torch
from torch import Tensor

from surrogate.space import Array

_MAX_EXCESS = 1e12  # in units of the median's; more would overflow


class Warp:
    """`log(1 + bend * excess) / bend`, standardised, for values of shape (..., results).

    The excess is over the lowest result. If `either_side`, and the long tail is the low one, the
    warp is mirrored. `set_bend` comes before the other methods.
    """

    def __init__(self, values: Array, *, either_side: bool) -> None:
        low, middle, high = np.percentile(values, [0, 50, 100], axis=-1, keepdims=True)
        mirrored = either_side & (middle - low > high - middle)
        side, anchor = np.where(mirrored, -1.0, 1.0), np.where(mirrored, high, low)
        unit = abs(middle - anchor)
        unit = np.where(unit > 0, unit, np.where(high > low, high - low, 1.0))
        self._side, self._anchor, self._unit = map(torch.as_tensor, (side, anchor, unit))
        self._excess = self._excess_of(torch.as_tensor(values))

    def set_bend(self, bend: Tensor, least_excess: float) -> tuple[Tensor, Tensor]:
        """Return the warped results, and minus the log of the warp's Jacobian.

        Results that tie at the anchor would reward an endless bend, unless each counts as at
        least `least_excess` away.
        """
        self._bend = bend
        warped = self._side * torch.log1p(bend * self._excess) / bend
        self._centre = warped.mean(-1, keepdim=True)
        self._spread = (warped.var(-1, correction=0, keepdim=True) + 1e-24).sqrt()
        stretch = torch.log1p(bend * self._excess.clamp_min(least_excess)) + self._spread.log()
        return (warped - self._centre) / self._spread, stretch.sum(-1)

    def forward(self, values: Tensor) -> Tensor:
        """Beyond the anchor, where the logarithm soon ends, it goes on along its tangent."""
        excess = self._excess_of(values)
        bent = torch.log1p(self._bend * excess.clamp_min(0)) / self._bend + excess.clamp_max(0)
        return (self._side * bent - self._centre) / self._spread

    def inverse(self, standardised: Tensor) -> Tensor:
        logs = self._side * (standardised * self._spread + self._centre) * self._bend
        return self._anchor + self._side * self._unit * logs.clamp_max(60).expm1() / self._bend

    def _excess_of(self, values: Tensor) -> Tensor:
        return (self._side * (values - self._anchor) / self._unit).clamp_max(_MAX_EXCESS)
