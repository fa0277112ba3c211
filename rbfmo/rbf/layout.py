"""A network's units as one matrix, and where each free number sits in it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rbfmo.rbf.network import MAX_EXPONENT, Array, Network, Unit


class Layout:
    """The shape parameters, in order: every free entry of `rows`, then one per round unit.

    A round unit's own parameter is the logarithm of a factor on its rows. It changes the radius
    and leaves the centre, and keeps narrow units as easy to fit as wide ones.
    """

    def __init__(self, units: Sequence[Unit], width: int) -> None:
        self.units = units
        self.rows = np.concatenate([unit.rows for unit in units] or [np.empty((0, width))])
        self.owner = np.repeat(np.arange(len(units)), [len(unit.rows) for unit in units])
        self.membership = (self.owner == np.arange(len(units))[:, None]).astype(float)

    @cached_property
    def round(self) -> NDArray[np.bool_]:
        return np.array([unit.round for unit in self.units], bool)

    @cached_property
    def free(self) -> tuple[NDArray[np.intp], ...]:
        """The row and the column of each entry that is a parameter."""
        mask = (self.rows != 0) & ~self.round[self.owner, None]
        mask[:, -1] = True
        return np.nonzero(mask)

    @cached_property
    def tied(self) -> Array:
        """For each round unit, 1 at its rows."""
        return self.membership[self.round]

    def activations(self, distances: Array) -> Array:
        """Map `rows @ inputs` to (units, samples)."""
        exponents: Array = self.membership @ (distances * distances)
        np.minimum(exponents, MAX_EXPONENT, out=exponents)
        return np.exp(np.negative(exponents, out=exponents), out=exponents)

    def moved(self, rows: Array, step: Array) -> Array:
        count = len(self.free[0])
        rows = rows * np.exp(np.clip(step[count:], -2, 2) @ self.tied)[:, None]
        rows[self.free] += step[:count]
        return rows

    def network(self, template: Network, rows: Array) -> Network:
        """Rebuild the units. A row with no slope left is dropped, and so is a unit with no row."""
        live = rows[:, :-1].any(axis=1)
        units = (Unit(rows[live & (self.owner == n)], u.round) for n, u in enumerate(self.units))
        return replace(template, units=tuple(unit for unit in units if len(unit.rows)))
