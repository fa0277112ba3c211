"""The rows that a network is fitted to, scaled, and with its warps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from rbfmo.arrays import Array
from rbfmo.data.dataset import Rows
from rbfmo.families.network.network import Warps
from rbfmo.learning.features import Feature, Warp, number_feature, scaled
from rbfmo.learning.losses import Loss

_CACHED = 2_000_000  # numbers, in warped copies of the inputs


@dataclass(frozen=True, eq=False)
class Sample:
    """`inputs` is (inputs + 1, samples), and its last row is all ones."""

    inputs: Array
    loss: Loss

    def __len__(self) -> int:
        return self.inputs.shape[1]

    @cached_property
    def single_inputs(self) -> NDArray[np.float32]:
        return self.inputs.astype(np.float32)

    @property
    def dimensions(self) -> int:
        return len(self.inputs) - 1


@dataclass(eq=False)
class Scales:
    """A family's features, each plain or under a warp. All of `rows` set their scales."""

    plain: Sequence[Feature]
    rows: Rows
    _warped: dict[tuple[int, Warp], Feature] = field(default_factory=dict)

    def feature(self, index: int, warp: Warp | None) -> Feature:
        if warp is None:
            return self.plain[index]
        if (index, warp) not in self._warped:
            self._warped[index, warp] = number_feature(self.plain[index].column, self.rows, warp)
        return self._warped[index, warp]

    def features(self, warps: Warps) -> tuple[Feature, ...]:
        chosen = dict(warps)
        return tuple(self.feature(n, chosen.get(n)) for n in range(len(self.plain)))


class Samples:
    """Some rows, under any warps."""

    def __init__(self, scales: Scales, values: Array, loss: Loss) -> None:
        self._scales, self._values = scales, values
        self.plain = Sample(np.tile(scaled(scales.plain, values), loss.outputs), loss)
        self._warped: LRUCache[Warps, Sample] = LRUCache(max(_CACHED // self.plain.inputs.size, 1))

    def __call__(self, warps: Warps) -> Sample:
        if not warps:
            return self.plain
        if (sample := self._warped.get(warps)) is None:
            inputs = self.plain.inputs.copy()
            for index, warp in warps:
                inputs[index] = self.values(index, warp)
            sample = self._warped[warps] = Sample(inputs, self.plain.loss)
        return sample

    def values(self, index: int, warp: Warp | None) -> Array:
        feature = self._scales.feature(index, warp)
        return np.tile(feature.values(self._values[:, feature.column]), self.plain.loss.outputs)
