"""The settings to tune, and their image in [-1, 1], where the networks work."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surrogate.errors import TuningError

Array = NDArray[np.float64]
Params = dict[str, Any]


@dataclass(frozen=True)
class _Setting:
    # It applies only while each Choice that is named here has this option, or one of this list.
    when: Mapping[str, Any] | None = field(default=None, kw_only=True, repr=False)


@dataclass(frozen=True)
class Real(_Setting):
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

    def snap(self, coordinates: Array) -> Array:
        return self.encode(self.decode(coordinates)) if self.step else coordinates.clip(-1, 1)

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
class Choice(_Setting):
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

    def snap(self, coordinates: Array) -> Array:
        return np.eye(self.width)[coordinates.argmax(axis=1)]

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
        # Per coordinate: its dimension's number, and whether a gradient along it means something.
        self.owners = np.repeat(np.arange(len(self)), [d.width for d in dimensions.values()])
        self.numeric = np.array([isinstance(d, Real) for d in dimensions.values()])[self.owners]
        self.low, self.high = np.where(self.numeric, -1.0, 0.0), np.ones(self.width)
        self._conditions = _conditions(self.dimensions)

    def __len__(self) -> int:
        return len(self.dimensions)

    def __contains__(self, params: Params) -> bool:
        idle = self._idle(params)
        needed = ((name, d) for name, d in self.dimensions.items() if name not in idle)
        return all(name in params and params[name] in d for name, d in needed)

    def applicable(self, params: Params) -> Params:
        """Without the settings that do not apply under these choices."""
        idle = self._idle(params)
        return {name: value for name, value in params.items() if name not in idle}

    def encode(self, params: Sequence[Params]) -> Array:
        """A setting that does not apply is 0 in each of its coordinates."""
        points = np.zeros((len(params), self.width))
        for name, dimension in self.dimensions.items():
            rows = [row for row, each in enumerate(params) if name in each]
            points[rows, self.slices[name]] = dimension.encode([params[row][name] for row in rows])
        return points

    def decode(self, points: Array) -> list[Params]:
        columns = [d.decode(points[:, self.slices[name]]) for name, d in self.dimensions.items()]
        rows = zip(*columns, strict=True)
        return [self.applicable(dict(zip(self.dimensions, row, strict=True))) for row in rows]

    def snap(self, points: Array) -> Array:
        """Move each point to the nearest one that is a real setting."""
        if self._conditions:
            return self.encode(self.decode(points))
        return np.hstack([d.snap(points[:, self.slices[n]]) for n, d in self.dimensions.items()])

    def spread(self, quantiles: Array) -> Array:
        """Points for rows of numbers in [0, 1], one per dimension."""
        return self.snap(
            np.hstack(
                [d.spread(q) for d, q in zip(self.dimensions.values(), quantiles.T, strict=True)]
            )
        )

    def _idle(self, params: Params) -> set[str]:
        idle = set()
        for name, choice, options in self._conditions:
            if choice in idle or choice not in params or params[choice] not in options:
                idle.add(name)
        return idle


def _conditions(dimensions: Mapping[str, Dimension]) -> list[tuple[str, str, list[Any]]]:
    """A setting, a choice, and the options that it needs; those of the choice itself come first."""
    needs = {name: dimension.when or {} for name, dimension in dimensions.items()}
    try:
        order = [name for name in TopologicalSorter(needs).static_order() if name in needs]
    except CycleError as error:
        raise TuningError(f"when: these depend on each other: {', '.join(error.args[1])}") from None
    conditions = []
    for name in order:
        if not isinstance(needs[name], Mapping):
            raise TuningError(f"{name}: when: got {needs[name]!r}; allowed: {{CHOICE: OPTION}}")
        for key, wanted in needs[name].items():
            if not isinstance(choice := dimensions.get(key), Choice):
                raise TuningError(f"{name}: when: {key!r} is not a Choice of this space")
            several = isinstance(wanted, list | tuple) and wanted not in choice
            options = list(wanted) if several else [wanted]
            if not options or not all(option in choice for option in options):
                raise TuningError(f"{name}: when: got {wanted!r}; {key} has {choice.options}")
            conditions.append((name, key, options))
    return conditions
