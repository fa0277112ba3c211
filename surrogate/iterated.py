"""The default method: refit the ensemble, and descend on the expected improvement."""

import math

import numpy as np
import torch
from scipy.spatial.distance import cdist
from torch import Tensor

from surrogate.descent import Surface, descend, one_thread
from surrogate.designs import sobol
from surrogate.ensemble import Ensemble
from surrogate.proposer import NUDGE, Evidence
from surrogate.space import Array, Space

_CANDIDATES, _STARTS, _DESCENT_STEPS = 64, 6, 8
_FIRST_STEPS, _STEPS = 15, 3  # of training
_REPEAT_AT = (0.5, 0.85)  # shares of the budget at which the best point is tried again


class IteratedProposer:
    def __init__(self, samples: int, space: Space, seed: int) -> None:
        self._samples, self._space, self._seed = samples, space, seed
        self._ensemble = Ensemble(space.width, np.random.default_rng(seed))
        self.facts: dict[str, float] = {}

    def propose(self, evidence: Evidence) -> tuple[Array, str] | None:
        done = len(evidence.roles)
        if evidence.needs_design(self._samples):
            return sobol(self._space, done + 1, self._seed)[-1], "design"
        rng, progress = (
            np.random.default_rng([self._seed, done]),
            done / (done + evidence.remaining),
        )
        with one_thread():
            ensemble = self._ensemble
            ensemble.fit(
                evidence.points,
                evidence.values,
                _STEPS if ensemble.steps else max(_FIRST_STEPS, min(done, 40)),
            )
            due = sum(progress >= share for share in _REPEAT_AT) > evidence.roles.count("repeat")
            if due and ensemble.noisy and done >= 2 * self._samples:
                return self._beside(evidence.points[np.argmin(evidence.values)], rng), "repeat"
            best = evidence.points[int(ensemble.denoised(evidence.repeats).argmin())]
            # Every other step may go anywhere. The rest stay in a region that shrinks round the
            # best.
            radius = 2.0 if done % 2 == 0 and progress < 0.9 else 0.3 + 1.5 * (1 - progress)
            return self._most_promising(
                self._acquisition(evidence), evidence, best, radius, rng
            ), "proposal"

    def _acquisition(self, evidence: Evidence) -> Surface:
        """Minus the log of Huang et al.'s (2006) augmented expected improvement."""
        ensemble, noise = self._ensemble, self._ensemble.noise
        if len(unknown := np.vstack([evidence.pending, evidence.failed])):
            ensemble.suppose(unknown)
        with torch.no_grad():
            incumbent = ensemble.predict(
                torch.as_tensor(np.vstack([evidence.points, evidence.pending]))
            )[0].min()

        def surface(points: Tensor) -> Tensor:
            mean, deviation = ensemble.predict(points)
            if evidence.remaining == 1:  # nothing is left to learn for
                return mean
            z = (incumbent - mean) / deviation
            near = z.clamp_min(-6)  # further out the formula underflows, so its tangent is used
            gain = near * torch.special.ndtr(near) + torch.exp(-near * near / 2) / math.sqrt(
                2 * math.pi
            )
            # Another trial teaches little where the mean is already surer than one result
            # (Huang and others 2006, the augmented expected improvement).
            discount = 1 - noise / (deviation.square() + noise**2).sqrt()
            return -(deviation * gain * discount).log() - 6 * (z - near)

        return surface

    def _most_promising(
        self,
        surface: Surface,
        evidence: Evidence,
        best: Array,
        radius: float,
        rng: np.random.Generator,
    ) -> Array:
        space = self._space

        def ranked(points: Array) -> Array:
            with torch.no_grad():
                heights = surface(torch.as_tensor(points)).numpy()
            # A point that was tried, or that is nearer to a failure than to a result, is a last
            # resort.
            heights += 1e6 * (cdist(points, evidence.tried, "chebyshev").min(axis=1) < 1e-9)
            if len(evidence.failed):
                heights += 1e7 * (
                    cdist(points, evidence.failed).min(axis=1)
                    <= cdist(points, evidence.points).min(axis=1)
                )
            return points[np.argsort(heights, kind="stable")]

        low = np.where(space.numeric, np.maximum(best - radius, -1), 0)
        high = np.where(space.numeric, np.minimum(best + radius, 1), 1)
        starts = ranked(
            space.snap(np.clip(self._candidates(best, low, high, radius, rng), low, high))
        )[:_STARTS]
        low, high = (np.where(space.numeric, bound, starts) for bound in (low, high))
        ends = space.snap(
            descend(surface, starts, low, high, steps=_DESCENT_STEPS, first_step=0.05)
        )
        return ranked(np.vstack([ends, starts]))[0]

    def _candidates(
        self, best: Array, low: Array, high: Array, radius: float, rng: np.random.Generator
    ) -> Array:
        """Points all over the region, near the best, and the best with one setting changed."""
        space = self._space
        anywhere = space.spread(rng.random((2 * _CANDIDATES, len(space))))
        anywhere = np.where(space.numeric, low + (high - low) * (anywhere + 1) / 2, anywhere)
        reaches = radius * 10 ** rng.uniform(-2, -0.3, (_CANDIDATES, 1))
        nearby = best + space.numeric * reaches * rng.normal(size=(_CANDIDATES, space.width))
        changed = space.owners == rng.integers(len(space), size=(_CANDIDATES, 1))
        return np.vstack([anywhere, nearby, np.where(changed, anywhere[:_CANDIDATES], best)])

    def _beside(self, point: Array, rng: np.random.Generator) -> Array:
        """Not quite the same point, in case the objective seeds itself from its settings."""
        return point - self._space.numeric * np.copysign(rng.uniform(0.1, 1) * NUDGE, point)
