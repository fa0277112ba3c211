"""What a search is to do, and how far it has come."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rbfmo.evolution.epoch import Record
from rbfmo.evolution.island import Island
from rbfmo.evolution.migration import Migration
from rbfmo.evolution.operators import Speciality
from rbfmo.evolution.problem import Solutions


@dataclass(frozen=True, kw_only=True)
class Plan:
    specialities: Sequence[Speciality]
    migration: Migration
    generations: int | None  # None only beside `max_evaluations`
    seed: int
    stream: tuple[int, ...] = ()  # sets apart searches that share a seed
    max_evaluations: int | None = None
    max_seconds: float | None = None
    front_size: int | None = None
    same_start: bool = False


class Discovery(NamedTuple):
    """A point that entered the archive. Those of the start have no operator."""

    objectives: tuple[float, ...]
    island: int | None = None
    operator: str = ""


@dataclass(frozen=True, kw_only=True)
class State:
    """A search between two epochs: all that a checkpoint needs."""

    islands: tuple[Island, ...]
    reference: tuple[float, ...]
    archive: Solutions = ()
    history: tuple[tuple[Record, ...], ...] = ()  # [generation][island]
    discoveries: tuple[tuple[Discovery, ...], ...] = ()  # [generation]
    migrations: int = 0
    seconds: float = 0.0

    @property
    def generation(self) -> int:
        return len(self.history) - 1

    @property
    def evaluations(self) -> int:
        return sum(island.evaluations for island in self.islands)

    def spent(self, generation: int) -> int:
        """The evaluations up to and with that generation."""
        return sum(record.evaluations for record in self.history[generation])
