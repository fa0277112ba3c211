"""Named objectives with their directions, and limits on outputs."""

import math
import reprlib
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import moocore
import numpy as np
from numpy.typing import NDArray

from surrogate.errors import TuningError
from surrogate.space import Array

Outputs = dict[str, float]
Limits = Mapping[str, Mapping[str, float]]
_SIGNS = {"min": 1.0, "max": -1.0}


class Goals:
    """Arrays of values are (trials, outputs), with the objectives first and all minimised."""

    def __init__(self, objectives: Mapping[str, str] | None, constraints: Limits | None) -> None:
        if not isinstance(objectives, Mapping) or not objectives:
            raise TuningError(
                f"objectives: got {objectives!r}; allowed: such as {{'mass': 'min', 'life': 'max'}}"
            )
        for name, direction in objectives.items():
            if direction not in ("min", "max"):
                raise TuningError(f"objectives.{name}: got {direction!r}; allowed: min, max")
        if not isinstance(constraints, Mapping | None):
            raise TuningError(
                f"constraints: got {constraints!r}; allowed: such as {{'stress': {{'max': 150}}}}"
            )
        self.objectives = dict(objectives)
        self.constraints = {key: _checked(key, its) for key, its in (constraints or {}).items()}
        self.names = list(self.objectives | self.constraints)
        self.count = len(self.objectives)
        self.signs = np.array([_SIGNS[self.objectives.get(name, "min")] for name in self.names])
        limits = [
            (column := self.names.index(name), -_SIGNS[kind] * self.signs[column], bound)
            for name, bounds in self.constraints.items()
            for kind, bound in bounds.items()
        ]
        # Limit n is kept where sides[n] * (values[limited[n]] - bounds[n]) is at most 0.
        columns, self.sides, bounds = np.reshape(limits, (-1, 3)).T
        self.limited = columns.astype(int)
        self.bounds = bounds * self.signs[self.limited]

    def read(self, outcome: Any) -> Outputs:
        """From a mapping by name, or from numbers in the order of `names`."""
        try:
            labels: Any = getattr(outcome, "keys", tuple)()  # a pandas Series may have some
            if isinstance(outcome, Mapping) or str in map(type, labels):
                numbers = [float(outcome[name]) for name in self.names]
            else:
                many = np.iterable(outcome) and not isinstance(outcome, str)
                numbers = [float(each) for each in (outcome if many else [outcome])]
        except (KeyError, TypeError, ValueError):
            numbers = []
        if len(numbers) != len(self.names) or not all(map(math.isfinite, numbers)):
            raise ValueError(
                f"the objective returned {reprlib.repr(outcome)}, not a finite number for each "
                f"of {', '.join(self.names)}"
            )
        return dict(zip(self.names, numbers, strict=True))

    def values(self, outputs: Sequence[Outputs | None]) -> Array:
        """NaN stands for a trial without a result."""
        rows = [[each[name] if each else math.nan for name in self.names] for each in outputs]
        return np.reshape(rows, (-1, len(self.names))) * self.signs

    def feasible(self, values: Array) -> NDArray[np.bool_]:
        kept = self.sides * (values[:, self.limited] - self.bounds) <= 0
        return kept.all(axis=1) & ~np.isnan(values).any(axis=1)

    def front(self, values: Array) -> NDArray[np.intp]:
        """The feasible rows that none dominates, by rising first objective."""
        rows = np.flatnonzero(self.feasible(values))
        rows = rows[np.argsort(values[rows, 0], kind="stable")]
        return rows[non_dominated(values[rows, : self.count])] if len(rows) else rows


def non_dominated(points: Array) -> NDArray[np.intp]:
    if points.shape[1] == 1:
        return points.argmin(axis=0)
    return np.flatnonzero(moocore.is_nondominated(points))


def _checked(name: str, limits: Any) -> dict[str, float]:
    if not (
        isinstance(limits, Mapping)
        and limits
        and set(limits) <= set(_SIGNS)
        and all(isinstance(bound, Real) and math.isfinite(bound) for bound in limits.values())
        and limits.get("min", -math.inf) < limits.get("max", math.inf)
    ):
        raise TuningError(
            f"constraints.{name}: got {limits!r}; allowed: a number as min, as max, or as both "
            "with min below max"
        )
    return {kind: float(bound) for kind, bound in limits.items()}
