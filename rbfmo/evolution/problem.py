"""What the search needs of a problem: genomes, and their objectives."""

import math
import reprlib
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from rbfmo.arrays import Array
from rbfmo.errors import UserError

Genome = TypeVar("Genome")
FAILED = sys.float_info.max  # the violation of a genome that could not be evaluated


@dataclass(frozen=True)
class Solution(Generic[Genome]):
    genome: Genome
    objectives: tuple[float, ...]
    violation: float = 0.0
    constraints: Sequence[float] = field(default=(), compare=False)  # not kept in checkpoints


Solutions = Sequence[Solution[Any]]


def points_of(solutions: Solutions) -> Array:
    return np.array([solution.objectives for solution in solutions], float)


def violation_of(constraints: Iterable[float]) -> float:
    return sum(max(value, 0.0) for value in constraints)


class SearchProblem(ABC, Generic[Genome]):
    """Genomes are immutable and hashable. Nested tuples of numbers and text need nothing more;
    any other type also overrides `encode` and `decode`.
    """

    objectives: Sequence[str]  # names; all are minimised
    negated: Sequence[str] = ()  # objectives to maximise, which tables show with their sign back
    reference: Sequence[float] | None = None  # for hypervolume; default: from a fixed sample
    local_evaluations: int = 0  # operators that evaluate on their own add to this

    @abstractmethod
    def sample(self, rng: np.random.Generator) -> Genome:
        """Return a random genome."""

    @abstractmethod
    def evaluate(self, genome: Genome) -> Sequence[Any]:
        """Return one value per objective, or the pair (objectives, constraints).

        A constraint is kept at 0 or below. NaN or infinity marks the genome as failed.
        """

    def violation(self, genome: Genome) -> float:
        """Return how far the genome breaks the constraints: 0 or less if it keeps them."""
        return 0.0

    def evaluate_all(self, genomes: Sequence[Genome]) -> list[Solution[Genome]]:
        return [self._solution(g, self.evaluate(g), self.violation(g)) for g in genomes]

    def _solution(self, genome: Genome, values: Any, violation: float) -> Solution[Genome]:
        try:
            objectives, constraints = _parts(values, self.objectives)
            limits = tuple(map(float, (violation, *constraints)))
            excess = violation_of(limits)
            return Solution(
                genome, objectives, excess, limits if self._limits_genomes else limits[1:]
            )
        except (TypeError, ValueError, KeyError):
            raise UserError(
                f"`evaluate` returned {reprlib.repr(values)}; allowed: a number for each of "
                f"{', '.join(self.objectives)}, or the pair of those and a list of constraints"
            ) from None

    @property
    def _limits_genomes(self) -> bool:
        return type(self).violation is not SearchProblem.violation

    @property
    def signs(self) -> Array:
        return np.array([-1.0 if name in self.negated else 1.0 for name in self.objectives])

    def point_text(self, point: Sequence[float]) -> str:
        """Objectives in the user's names and signs."""
        pairs = zip(self.objectives, self.signs * point, strict=True)
        return ", ".join(f"{name} {value:.4g}" for name, value in pairs)

    def repaired(self, genomes: Sequence[Genome]) -> Sequence[Genome]:
        """Make valid whatever initialisers and operators have made."""
        return genomes

    def adapted(self, operator: Any) -> Any:
        """Return an operator of the config in the form in which it works on these genomes."""
        return operator

    def encode(self, genome: Genome) -> Any:
        """Return the genome as JSON data, for checkpoints."""
        return genome

    def decode(self, data: Any) -> Any:
        return tuple(map(self.decode, data)) if isinstance(data, list) else data


def _parts(values: Any, names: Sequence[str]) -> tuple[tuple[float, ...], Iterable[Any]]:
    """The objectives and the constraints in what `evaluate` returned."""
    constraints: Iterable[Any] = ()
    if isinstance(values, Iterable) and not _has_names(values):
        values = list(values)
        if len(values) == 2 and ((len(names) == 1 and _is_many(values[1])) or _is_many(values[0])):
            values, constraints = values[0], np.ravel(values[1]).tolist()
    if _has_names(values):
        values = [values[name] for name in names]
    elif not _is_many(values):
        values = [values] * (len(names) if math.isnan(values) else 1)
    return tuple(map(float, values)), constraints


def _has_names(values: Any) -> bool:
    """A mapping, or a pandas Series with labels."""
    return isinstance(values, Mapping) or str in map(type, getattr(values, "keys", tuple)())


def _is_many(value: Any) -> bool:
    return isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0
