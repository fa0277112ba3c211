"""The genome: which units a network has, and where. Output weights are solved, not evolved."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import FiniteFloat, NonNegativeInt, PlainSerializer, PositiveInt, ValidateAs

from rbfmo.arrays import Array
from rbfmo.learning.features import Warp

# Arrays as they are read from JSON, and written to it.
_AS_LIST = PlainSerializer(np.ndarray.tolist)
Vector = Annotated[Array, ValidateAs(list[FiniteFloat], np.array), _AS_LIST]
Matrix = Annotated[Array, ValidateAs(list[list[FiniteFloat]], np.array), _AS_LIST]
Warps = tuple[tuple[NonNegativeInt, Warp], ...]  # by input, in order

# Keeps the least-squares system solvable when units coincide, and costs under 1e-9 of NRMSE.
MIN_PENALTY = 1e-12
# exp(-80) is nothing, and smaller values would become subnormal numbers, which are very slow.
MAX_EXPONENT = 80.0


@dataclass(frozen=True, eq=False)
class Unit:
    """The function `exp(-sum_k (a_k . x + b_k)^2)`, where row k of `rows` is `[a_k, b_k]`.

    A slope of zero is absent, and is no parameter. Rows on single inputs give an ellipse, and a
    row on several gives an oriented ridge. A round unit's rows all share one slope, 1 / radius.
    """

    rows: Matrix
    round: bool = False

    def __post_init__(self) -> None:
        self.rows.setflags(write=False)  # parents and children share units

    @staticmethod
    def ellipse(centre: Array, slopes: Array, *, round: bool = False) -> Unit:
        """An upright ellipse on the inputs whose slope is not zero."""
        rows = np.column_stack([np.diag(slopes), -slopes * centre])
        return Unit(rows[slopes != 0], round)

    @staticmethod
    def sphere(centre: Array, radius: float) -> Unit:
        return Unit.ellipse(centre, np.full(len(centre), 1 / radius), round=True)

    @cached_property
    def key(self) -> bytes:
        return self.rows.tobytes() + bytes([self.round])

    @cached_property
    def parameters(self) -> int:
        """Slopes, offsets and the output weight."""
        slopes = 1 if self.round else int(np.count_nonzero(self.rows[:, :-1]))
        return slopes + len(self.rows) + 1

    @cached_property
    def inputs(self) -> list[int]:
        return np.flatnonzero(self.rows[:, :-1].any(axis=0)).tolist()

    @property
    def shape(self) -> str:
        if self.round:
            return "round"
        return "ridge" if np.count_nonzero(self.rows[:, :-1]) > len(self.rows) else "ellipse"

    @property
    def centre(self) -> Array:
        """The point of highest activation that is nearest to the origin."""
        return np.linalg.lstsq(self.rows[:, :-1], -self.rows[:, -1])[0].astype(float)

    @property
    def radius(self) -> float:
        """Exact for a round unit, and a mean over the rows for any other."""
        return float(np.sqrt(len(self.rows) / np.sum(self.rows[:, :-1] ** 2)))

    def activation(self, inputs: Array) -> Array:
        distances = self.rows @ inputs
        return np.exp(-np.minimum(np.einsum("kn,kn->n", distances, distances), MAX_EXPONENT))

    def shifted(self, shift: Array) -> Unit:
        slopes = self.rows[:, :-1]
        return Unit(np.column_stack([slopes, self.rows[:, -1] - slopes @ shift]), self.round)

    def centred_on(self, point: Array) -> Unit:
        slopes = self.rows[:, :-1]
        return Unit(np.column_stack([slopes, -slopes @ point]), self.round)

    def widened(self, factor: float) -> Unit:
        return Unit(self.rows / factor, self.round)

    def __getstate__(self) -> dict[str, Any]:
        return {"rows": self.rows, "round": self.round}  # without the cached values

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.__post_init__()


@dataclass(frozen=True, eq=False)
class Network:
    units: tuple[Unit, ...]
    linear: tuple[NonNegativeInt, ...] = ()  # the inputs that have a linear term
    # Ridge penalties on the output weights and on the units' rows. Refinement adapts them.
    penalties: tuple[float, float] = (MIN_PENALTY, MIN_PENALTY)
    warps: Warps = ()  # one on an input that is not in use waits, and costs nothing
    outputs: PositiveInt = 1  # for classes, one fewer than there are; they share the units

    @cached_property
    def ordered_key(self) -> tuple[Any, ...]:
        return (self.linear, self.penalties, self.warps, *[unit.key for unit in self.units])

    @cached_property
    def _key(self) -> tuple[Any, ...]:
        return (*self.ordered_key[:3], *sorted(self.ordered_key[3:]))

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Network) and self._key == other._key

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the cached key.
        return Network, (self.units, self.linear, self.penalties, self.warps, self.outputs)

    @cached_property
    def inputs(self) -> set[int]:
        """Those that are in use."""
        return set(self.linear).union(*[unit.inputs for unit in self.units])

    @property
    def used_warps(self) -> Warps:
        return tuple(pair for pair in self.warps if pair[0] in self.inputs)

    @cached_property
    def parameters(self) -> int:
        shapes = sum([unit.parameters - 1 for unit in self.units]) + 2 * len(self.used_warps)
        return shapes + self.outputs * (len(self.units) + len(self.linear) + 1)

    def plus(self, unit: Unit) -> Network:
        return replace(self, units=(*self.units, unit))

    def without(self, index: int) -> Network:
        return replace(self, units=self.units[:index] + self.units[index + 1 :])

    def with_unit(self, index: int, unit: Unit) -> Network:
        return replace(self, units=(*self.units[:index], unit, *self.units[index + 1 :]))
