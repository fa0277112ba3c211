"""What a study asks of a method, and the two methods' settings. PyTorch loads when one starts."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.spatial import KDTree

from surrogate.designs import DESIGNS
from surrogate.errors import TuningError
from surrogate.space import Array, Space

NUDGE = 1e-6  # points this close are the same point tried again
_ACTIVATIONS = ("tanh", "logistic", "gaussian", "linear")


@dataclass(frozen=True)
class Evidence:
    """The trials so far, as points of the space."""

    points: Array
    values: Array
    failed: Array
    pending: Array
    roles: list[str]  # of every trial, in order
    remaining: int  # trials left for the method, the next one included

    @property
    def tried(self) -> Array:
        return np.vstack([self.points, self.failed, self.pending])

    @property
    def repeats(self) -> list[tuple[int, int]]:
        """Pairs of results at one point."""
        return sorted(KDTree(self.points).query_pairs(2 * NUDGE, p=np.inf))

    def is_new(self, point: Array) -> bool:
        return bool(np.abs(self.tried - point).max(axis=1).min(initial=1.0) > 1e-9)


class Proposer(Protocol):
    facts: dict[str, float]  # figures for the report

    def propose(self, evidence: Evidence) -> tuple[Array, str] | None:
        """Return a point and its role. None waits for pending trials or, without any, ends."""


class Method(Protocol):
    def start(self, space: Space, seed: int) -> Proposer: ...


@dataclass(frozen=True, kw_only=True)
class Iterated:
    """The default: refit an ensemble after every trial, and try where most is to be gained."""

    samples: int = 10  # Sobol points before the first fit

    def __post_init__(self) -> None:
        _at_least(self, samples=2)

    def start(self, space: Space, seed: int) -> Proposer:
        from surrogate.iterated import IteratedProposer

        return IteratedProposer(self.samples, space, seed)


@dataclass(frozen=True, kw_only=True)
class Paper:
    """The tuning paper: sample, fit one MLP, descend on it, and evaluate the end points."""

    design: str = "grid"
    samples: int | None = None  # default: all of the budget that the descents leave
    hidden: int = 9
    activation: str = "tanh"
    output_activation: str = "linear"
    min_r2: float = 0.9  # on held-out points; below it, sampling goes on while budget remains
    descents: int = 10

    def __post_init__(self) -> None:
        _at_least(self, samples=5, hidden=1, descents=1)
        for name, allowed in (
            ("design", DESIGNS),
            ("activation", _ACTIVATIONS),
            ("output_activation", _ACTIVATIONS),
        ):
            if getattr(self, name) not in allowed:
                raise TuningError(
                    f"{name}: got {getattr(self, name)!r}; allowed: {', '.join(allowed)}"
                )

    def start(self, space: Space, seed: int) -> Proposer:
        from surrogate.paper import PaperProposer

        return PaperProposer(self, space, seed)


def _at_least(settings: object, **limits: int) -> None:
    for name, limit in limits.items():
        if (value := getattr(settings, name)) is not None and not (
            isinstance(value, int) and value >= limit
        ):
            raise TuningError(f"{name}: got {value!r}; allowed: whole numbers from {limit}")
