"""The settings to tune, and their image in [-1, 1], where the networks work."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surrogate.errors import TuningError

Array = NDArray[np.float64]
Params = dict[str, Any]


@dataclass(frozen=True)
class Real:
    low: float
    high: float
    log: bool = False
    step: float | None = None  # only low, low + step, ... are tried

    width = 1  # coordinates

    def __post_init__(self) -> None:
        if not -math.inf < self.low < self.high < math.inf:
            raise TuningError(f"{self}: low must be below high, and both finite")
        if self.log and self.low <= 0:
            raise TuningError(f"{self}: a log scale needs low above 0")
        if self.step is not None and not 0 < self.step <= self.high - self.low + 1e-12:
            raise TuningError(f"{self}: step must be above 0, and at most high - low")

    @property
    def levels(self) -> float:
        return math.floor((self.high - self.low) / self.step + 1e-9) + 1 if self.step else math.inf

    def __contains__(self, value: Any) -> bool:
        if not (isinstance(value, int | float) and self.low <= value <= self.high):
            return False
        return (
            math.isclose(self.decode(self.encode([value]))[0], value, abs_tol=1e-300)
            or not self.step
        )

    def encode(self, values: Sequence[Any]) -> Array:
        low, high = self._scale([self.low, self.high])
        return (2 * (self._scale(values) - low) / (high - low) - 1)[:, None]

    def decode(self, coordinates: Array) -> list[Any]:
        low, high = self._scale([self.low, self.high])
        values = low + (coordinates[:, 0] + 1) / 2 * (high - low)
        values = np.exp(values) if self.log else values
        if self.step:
            steps = np.clip(np.round((values - self.low) / self.step), 0, self.levels - 1)
            digits = 9 - math.floor(math.log10(self.step))  # so that 0.1 + 0.2 is 0.3
            values = np.array(
                [round(value, digits) for value in (self.low + self.step * steps).tolist()]
            )
        return np.clip(values, self.low, self.high).tolist()

    def spread(self, quantiles: Array) -> Array:
        """Coordinates for numbers in [0, 1]. The end values get as large a share as the others."""
        reach = 1 + 1 / (self.levels - 1) * (not self.log)
        return np.clip(reach * (2 * quantiles - 1), -1, 1)[:, None]

    def _scale(self, values: Sequence[Any]) -> Array:
        return np.log(np.array(values, float)) if self.log else np.array(values, float)


@dataclass(frozen=True)
class Integer(Real):
    """Whole numbers from `low` to `high`, both included."""

    step: float | None = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(
            number is None or number != int(number) for number in (self.low, self.high, self.step)
        ):
            raise TuningError(f"{self}: low, high and step must be whole numbers")

    def decode(self, coordinates: Array) -> list[Any]:
        return [round(value) for value in super().decode(coordinates)]


@dataclass(frozen=True)
class Choice:
    """Unordered options, with one coordinate each."""

    options: Sequence[Any]

    def __post_init__(self) -> None:
        if isinstance(self.options, str) or not len(self.options):
            raise TuningError(f"{self}: give a list of at least one option")
        object.__setattr__(self, "options", list(self.options))

    @property
    def width(self) -> int:
        return len(self.options)

    levels = width

    def __contains__(self, value: Any) -> bool:
        return value in self.options

    def index(self, value: Any) -> int:
        """1, 1.0 and True are equal, but may be different options."""
        equal = [n for n, option in enumerate(self.options) if option is value or option == value]
        return next((n for n in equal if type(self.options[n]) is type(value)), equal[0])

    def encode(self, values: Sequence[Any]) -> Array:
        return np.eye(self.width)[[self.index(value) for value in values]]

    def decode(self, coordinates: Array) -> list[Any]:
        return [self.options[index] for index in coordinates.argmax(axis=1)]

    def spread(self, quantiles: Array) -> Array:
        return np.eye(self.width)[np.minimum((quantiles * self.width).astype(int), self.width - 1)]


Dimension = Real | Choice


class Space:
    def __init__(self, dimensions: Mapping[str, Dimension]) -> None:
        if not dimensions or not all(isinstance(d, Real | Choice) for d in dimensions.values()):
            raise TuningError(
                "the space must map at least one name to a Real, an Integer or a Choice"
            )
        self.dimensions = dict(dimensions)
        ends = list(accumulate(dimension.width for dimension in dimensions.values()))
        self.width = ends[-1]
        self.slices = {
            name: slice(end - d.width, end)
            for (name, d), end in zip(dimensions.items(), ends, strict=True)
        }
        # The coordinates along which a gradient means something.
        self.numeric = np.concatenate(
            [np.full(d.width, isinstance(d, Real)) for d in dimensions.values()]
        )

    def __len__(self) -> int:
        return len(self.dimensions)

    def __contains__(self, params: Params) -> bool:
        return all(name in params and params[name] in d for name, d in self.dimensions.items())

    def encode(self, params: Sequence[Params]) -> Array:
        return np.hstack(
            [d.encode([each[name] for each in params]) for name, d in self.dimensions.items()]
        )

    def decode(self, points: Array) -> list[Params]:
        columns = [d.decode(points[:, self.slices[name]]) for name, d in self.dimensions.items()]
        return [
            dict(zip(self.dimensions, values, strict=True)) for values in zip(*columns, strict=True)
        ]

    def snap(self, points: Array) -> Array:
        """Move each point to the nearest one that is a real setting."""
        return np.hstack(
            [
                d.encode(d.decode(points[:, self.slices[name]]))
                for name, d in self.dimensions.items()
            ]
        )

    def spread(self, quantiles: Array) -> Array:
        """Points for rows of numbers in [0, 1], one per dimension."""
        return self.snap(
            np.hstack(
                [d.spread(q) for d, q in zip(self.dimensions.values(), quantiles.T, strict=True)]
            )
        )
