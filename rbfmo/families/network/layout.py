"""A network's units as one matrix, and where each free number sits in it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from rbfmo.arrays import Array, Indices, Mask
from rbfmo.families.network.network import MAX_EXPONENT, Network, Unit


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
    def round(self) -> Mask:
        return np.array([unit.round for unit in self.units], bool)

    @cached_property
    def free(self) -> tuple[Indices, ...]:
        """The row and the column of each entry that is a parameter."""
        mask = (self.rows != 0) & ~self.round[self.owner, None]
        mask[:, -1] = True
        return np.nonzero(mask)

    @cached_property
    def tied(self) -> Array:
        """For each round unit, 1 at its rows."""
        return self.membership[self.round]

    def activations(self, distances: Array, out: Array | None = None) -> Array:
        """Map `rows @ inputs` to (units, samples)."""
        exponents: Array = np.matmul(-self.membership, distances * distances, out=out)
        return np.exp(np.maximum(exponents, -MAX_EXPONENT, out=exponents), out=exponents)

    def moved(self, rows: Array, step: Array) -> Array:
        count, rows = len(self.free[0]), rows.copy()
        if len(self.tied):  # a radius changes by at most e^2 a step
            rows *= np.exp(step[count:].clip(-2, 2) @ self.tied)[:, None]
        rows[self.free] += step[:count]
        return rows

    def network(self, template: Network, rows: Array) -> Network:
        """Rebuild the units. A row with no slope left is dropped, and so is a unit with no row."""
        live = rows[:, :-1].any(axis=1)
        units = (Unit(rows[live & (self.owner == n)], u.round) for n, u in enumerate(self.units))
        return replace(template, units=tuple(unit for unit in units if len(unit.rows)))
