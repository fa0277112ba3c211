"""The limit on how many of the table's columns one unit may use."""

from collections.abc import Sequence

import numpy as np

from rbfmo.arrays import Mask
from rbfmo.families.network.network import Unit


class Confinement:
    def __init__(self, columns: Sequence[int], limit: int | None) -> None:
        """`columns` has each input's. A column of categories is several inputs."""
        self._columns, self._limit = np.array(columns), limit

    def excess(self, units: Sequence[Unit]) -> int:
        limit = self._limit
        return sum(max(len(self._used(unit)) - limit, 0) for unit in units) if limit else 0

    def open_to(self, units: Sequence[Unit]) -> Mask:
        """Which input each unit may take up, as (units, inputs)."""
        allowed = np.ones((len(units), len(self._columns)), bool)
        for own, unit in zip(allowed, units, strict=True):
            if self._limit and len(used := self._used(unit)) >= self._limit:
                own[:] = np.isin(self._columns, used)
        return allowed

    def confined(self, unit: Unit, rng: np.random.Generator) -> Unit:
        """The unit on a random choice of its columns, with its centre where it was."""
        if not self.excess([unit]):
            return unit
        kept = rng.choice(self._used(unit), self._limit, replace=False)
        rows = unit.rows * np.append(np.isin(self._columns, kept), True)
        return Unit(rows[rows[:, :-1].any(axis=1)], unit.round).centred_on(unit.centre)

    def _used(self, unit: Unit) -> list[int]:
        return sorted(set(self._columns[unit.inputs].tolist()))
