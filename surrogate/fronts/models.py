"""What the trials so far say of any point: its objectives, and whether it will be of use."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from surrogate.ensemble import FOR_A_FRONT, Ensemble
from surrogate.goals import Goals
from surrogate.proposer import Evidence
from surrogate.space import Array

_FIRST_STEPS, _STEPS, _MOST_STEPS = 12, 2, 8  # of training: at first, per new result, per batch
_MOST_LEAPS = 4  # per batch; otherwise one per new result
_FOR_FAILING = FOR_A_FRONT._replace(noise=-2, either_side=False)
# The power to which the chance of not failing is raised. A front often ends where trials begin to
# fail, and the gain that the models promise beyond it would outweigh the plain chance.
_CAUTION = 10


class Belief(NamedTuple):
    mean: Tensor  # (outputs, points), warped
    deviation: Tensor
    margins: Tensor  # (limits, points): by how many deviations each is kept
    risk: Tensor  # (points,): minus the log of the chance that all are


class Models:
    """An ensemble per output and, once a trial has failed, one for failing."""

    def __init__(self, width: int, goals: Goals, rng: np.random.Generator) -> None:
        self.goals = goals
        self._outputs = Ensemble(width, rng, (len(goals.names),), FOR_A_FRONT)
        self._failing = Ensemble(width, rng, prior=_FOR_FAILING)
        self._results, self._rng = 0, rng

    def learn(self, evidence: Evidence, *, doubting: bool) -> bool:
        """Return whether there was any new result."""
        goals, points, failed = self.goals, evidence.points, evidence.failed
        news = len(points) + len(failed) - self._results
        self._results += news

        def steps(ensemble: Ensemble) -> int:
            return min(_STEPS * news, _MOST_STEPS) if ensemble.steps else _FIRST_STEPS

        for _ in range(min(news, _MOST_LEAPS) if self._outputs.steps else 0):
            self._outputs.try_sharper(self._rng)
        self._outputs.fit(points, evidence.values.T, steps(self._outputs))
        self.roughness = float(self._outputs.misses().square().mean(-1).sqrt().max())
        if len(unknown := np.vstack([evidence.pending, failed])):
            self._outputs.suppose(unknown)
        if len(failed):
            marks = np.repeat([0.0, 1.0], [len(points), len(failed)])
            self._failing.fit(np.vstack([points, failed]), marks, steps(self._failing))
        bounds = torch.as_tensor(goals.bounds).expand(len(goals.names), -1)
        self._bounds = self._outputs.warp.forward(bounds)[goals.limited].diagonal()[:, None]
        self._floors = torch.as_tensor(_floors(evidence.values[:, : goals.count], doubting))[
            :, None
        ]
        return news > 0

    def believe(self, points: Tensor) -> Belief:
        mean, deviation = self._outputs.predict(points)
        limited, sides = self.goals.limited, torch.as_tensor(self.goals.sides)[:, None]
        margins = sides * (self._bounds - mean[limited]) / deviation[limited]
        risk = -torch.special.log_ndtr(margins).sum(0)
        if self._failing.steps:
            mark, doubt = self._failing.predict(points)
            halfway = (self._failing.targets[0] + self._failing.targets[-1]) / 2
            safety = (halfway - mark) / (doubt.square() + self._failing.noise**2).sqrt()
            margins = torch.cat([margins, safety[None]])
            risk = risk - _CAUTION * torch.special.log_ndtr(safety)
        return Belief(mean, deviation, margins, risk)

    def objectives(self, belief: Belief, deviations: Tensor) -> Tensor:
        """(points, draws, objectives), for `deviations` from the mean of (outputs, draws)."""
        warped = belief.mean[..., None] + belief.deviation[..., None] * deviations[:, None]
        values = self._outputs.warp.inverse(warped.flatten(1))[: self.goals.count]
        return values.maximum(self._floors).T.reshape(*warped.shape[1:], -1)

    def expect(self, points: Array, optimism: float = 0.0) -> tuple[Array, Array]:
        """The objectives, less `optimism` deviations, and the margins. Each has a row per point."""
        with torch.no_grad():
            belief = self.believe(torch.as_tensor(points))
            values = self.objectives(belief, torch.full((1, 1), -optimism))
        return values[:, 0].numpy(), belief.margins.T.numpy()


def _floors(values: Array, doubting: bool) -> Array:
    """A lowest value that was met twice is taken for a floor, such as a violation's 0.

    A smooth model would dip below it, and promise a gain all along that edge. But whole-numbered
    variables make ties too, so while `doubting`, only 0 counts.
    """
    lowest, second = np.sort(values, axis=0)[:2]
    tiny = 1e-9 * np.ptp(values, axis=0)
    tied = (second - lowest <= tiny) & ((abs(lowest) <= tiny) | (not doubting))
    return np.where(tied, lowest, -np.inf)
