"""From a family's front to fitted models of each size."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from rbfmo.evolution.problem import Solution
from rbfmo.learning.family import Family
from rbfmo.learning.model import Model

_SIZE_STEP = 0.97  # of sizes closer than this, only the larger is fitted
_BY_CHANCE = 0.2  # of the training loss, at most
_CLEARLY_WORSE = 1.25  # of the training loss; with many rows, a far smaller gap is clear
_NOISE_OF_ROWS = 3.0  # of the training loss, over the root of their number
_PEERS = (1, 0.75, 0.5)  # of the largest size
_NOISE_PER_SIZE = 10  # rows' worth of loss that one more parameter or condition may gain by luck
_MAX_ROWS = 200_000  # that measure the training error


@dataclass(frozen=True, eq=False)
class Candidate:
    model: Model
    size: int
    train_loss: float  # the mean of the family's loss, by which sizes are compared
    train_task_loss: float  # the mean squared error, or the mean cost
    is_baseline: bool
    estimate: float | None = None  # of its loss on new rows, if its family has one
    taught: bool = False  # by the folds' models

    @property
    def parameters(self) -> int:
        return [*self.model.sizes.values()][-1]

    @property
    def is_constant(self) -> bool:
        return not self.model.used_inputs


Front = Sequence[Candidate]  # by rising size


def least_loss(train_loss: float, standard_error: float) -> float:
    """Only by chance does a model beat its own rows on new ones, whatever its folds did."""
    return train_loss - min(2 * standard_error, _BY_CHANCE * abs(train_loss))


def shortlist(front: Sequence[Solution[Any]]) -> list[Solution[Any]]:
    """The solutions that are worth fitting. Large ones go first, which keeps workers busy."""
    kept = [front[-1]]
    for solution in reversed(front[:-1]):
        if solution.objectives[-1] <= _SIZE_STEP * kept[-1].objectives[-1]:
            kept.append(solution)
    return kept


def fitted(family: Family[Any], solution: Solution[Any]) -> Candidate:
    return measured(family, family.model(solution.genome), is_baseline=False)


def measured(family: Family[Any], model: Model, *, is_baseline: bool) -> Candidate:
    rows = family.rows.at_most(_MAX_ROWS)
    forecast = model.forecast(rows.inputs)
    losses = family.losses(forecast, rows.target)
    return Candidate(
        model,
        size_of(family, model),
        rows.mean(losses),
        rows.mean(family.task.losses(forecast.predicted, rows.target)),
        is_baseline,
        family.estimate(model, rows, losses),
    )


def size_name(family: Family[Any], model: Model) -> str:
    """Which of a model's sizes orders the front: the one that the search minimises, or the last."""
    return family.objectives[-1] if family.objectives[-1] in model.sizes else [*model.sizes][-1]


def size_of(family: Family[Any], model: Model) -> int:
    return model.sizes[size_name(family, model)]


def undominated(candidates: Iterable[Candidate]) -> list[Candidate]:
    """By rising size, each with a lower training error than the one before."""
    front: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda c: (c.size, c.train_loss)):
        if not front or candidate.train_loss < front[-1].train_loss:
            front.append(candidate)
    return front


def counterpart(candidate: Candidate, fold: Front, rows: int) -> Candidate:
    """The fold's model that stands for a final one: the largest that is no larger.

    A short search may need more parameters for the same fit. So if that model is clearly worse in
    training, it is the first that is not.
    """
    luck = _NOISE_PER_SIZE * candidate.parameters / rows + _NOISE_OF_ROWS / rows**0.5
    limit = candidate.train_loss + min(luck, _CLEARLY_WORSE) * abs(candidate.train_loss)
    first = sum(other.size <= candidate.size for other in fold[1:])
    return next((other for other in fold[first:] if other.train_loss <= limit), fold[-1])


def peers(front: Front, rows: int) -> list[Model]:
    """The largest model and two smaller ones, whose mean is steadier than any of them.

    Neither fits so much worse that the difference could not be noise.
    """
    top = front[-1]
    fitting = [
        candidate
        for candidate in front
        if rows * (candidate.train_loss - top.train_loss)
        <= _NOISE_PER_SIZE * (top.size - candidate.size) * top.train_loss
    ]
    return [min(fitting, key=lambda c: abs(c.size - share * top.size)).model for share in _PEERS]
