"""Recent fits and activations, since a child shares most of its units with its parents.

What is cached depends on its key alone, so a hit and a miss give the same bits.
"""

from typing import Any

from cachetools import LRUCache

from rbfmo.arrays import Array
from rbfmo.families.network.fit import Fit
from rbfmo.families.network.network import Network, Unit, Warps
from rbfmo.families.network.sample import Samples

_NUMBERS = 5_000_000  # about 100 MB of fits and activations; more saves little time


class FitCache:
    def __init__(self, samples: Samples) -> None:
        self._samples = samples
        rows = max(_NUMBERS // max(len(samples.plain), 500), 100)
        self._fits: LRUCache[Any, Fit] = LRUCache(
            rows, lambda fit: min(fit.start.parameters + 10, rows)
        )
        self._activations: LRUCache[Any, Array] = LRUCache(rows // 4)

    def __call__(self, network: Network) -> Fit:
        if (fit := self._fits.get(network.ordered_key)) is None:
            activations = [self._activation(unit, network.warps) for unit in network.units]
            fit = self._fits[network.ordered_key] = Fit(
                network, self._samples(network.warps), activations=activations
            )
        return fit

    def _activation(self, unit: Unit, warps: Warps) -> Array:
        try:
            return self._activations[unit.key, warps]
        except KeyError:
            activation = unit.activation(self._samples(warps).inputs)
            return self._activations.setdefault((unit.key, warps), activation)

    def __reduce__(self) -> tuple[Any, ...]:
        return FitCache, (self._samples,)  # workers start with an empty one
