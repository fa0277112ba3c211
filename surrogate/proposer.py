"""What a study tells a method, and what it asks of one."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.spatial import KDTree

from surrogate.space import Array, Space

NUDGE = 1e-6  # points this close are the same point tried again


@dataclass(frozen=True)
class Evidence:
    """The trials so far, as points of the space."""

    points: Array
    values: Array  # (points,) or, for a front, (points, outputs)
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

    def needs_design(self, samples: int) -> bool:
        """Until `samples` trials, or half of the budget, and until a model has two results."""
        done = len(self.roles)
        return done < min(samples, max(2, (done + self.remaining) // 2)) or len(self.values) < 2

    def is_new(self, point: Array) -> bool:
        return bool(np.abs(self.tried - point).max(axis=1).min(initial=1.0) > 1e-9)


class Proposer(Protocol):
    facts: dict[str, float]  # figures for the report

    def propose(self, evidence: Evidence) -> tuple[Array, str] | None:
        """Return a point and its role. None waits for pending trials or, without any, ends."""


class Method(Protocol):
    def start(self, space: Space, seed: int) -> Proposer: ...
