"""Evolve a front on the models, polish its best points by descent, and try what adds most."""

import numpy as np
import torch
from scipy.spatial.distance import cdist

from surrogate.descent import Surface, descend, one_thread
from surrogate.designs import sobol
from surrogate.fronts.evolution import evolve
from surrogate.fronts.gain import expected_gain
from surrogate.fronts.models import Models
from surrogate.goals import Goals, non_dominated
from surrogate.proposer import NUDGE, Evidence
from surrogate.space import Array, Space

_CANDIDATES, _STARTS, _DESCENT_STEPS = 32, 6, 6
_DOUBT = 0.5  # of the models' deviation. With all of it, most trials go to the space's corners.
_FAR_EVERY = 3
_ROUGH = 0.3  # an error on left-out results, over their deviation, that makes a model a poor guide
_SETTLED = 3  # designs' worth of results, before which every model is poor
_REACH = 0.4  # the most that a step from the front is likely to be
_MARGIN = 0.1  # of the front's extent, between its worst values and the reference
_LAST_RESORTS = 4096  # random points, among which one must be new for the search to go on


class FrontProposer:
    def __init__(self, samples: int, space: Space, goals: Goals, seed: int) -> None:
        self._samples, self._space, self._goals, self._seed = samples, space, goals, seed
        self._models = Models(space.width, goals, np.random.default_rng(seed))
        self._population = np.empty((0, space.width))
        self.facts: dict[str, float] = {}

    def propose(self, evidence: Evidence) -> tuple[Array, str] | None:
        """No point is proposed twice, so the search of a small space ends when all are tried."""
        done = len(evidence.roles)
        rng = np.random.default_rng([self._seed, done])
        if evidence.needs_design(self._samples):
            point, role = sobol(self._space, done + 1, self._seed)[-1], "design"
        else:
            with one_thread():
                point, role = self._most_promising(evidence, rng), "proposal"
        if evidence.is_new(point):
            return point, role
        anywhere = self._space.spread(rng.random((_LAST_RESORTS, len(self._space))))
        return next(((each, "design") for each in anywhere if evidence.is_new(each)), None)

    def _most_promising(self, evidence: Evidence, rng: np.random.Generator) -> Array:
        space, models = self._space, self._models
        far = len(evidence.roles) % _FAR_EVERY == 0
        news = models.learn(evidence, doubting=far)
        best = self._goals.front(evidence.values)
        known = evidence.points[best] if len(best) else evidence.points
        fresh = self._fresh(known, rng)
        if news:
            self._population = evolve(
                models, space, np.vstack([self._population, known, fresh]), rng
            )
        surface = self._acquisition(evidence, evidence.values[best, : self._goals.count], far, rng)

        def ranked(points: Array) -> Array:
            with torch.no_grad():
                heights = surface(torch.as_tensor(points)).numpy()
            tried = cdist(points, evidence.tried, "chebyshev").min(axis=1) < NUDGE
            return points[np.lexsort([heights, tried])]

        # On a rough surface, the models only choose among small steps from the front.
        lost = models.roughness > _ROUGH and len(evidence.points) >= _SETTLED * self._samples
        if lost and not far and evidence.is_new(step := ranked(self._nearby(known, rng))[0]):
            return step
        starts = ranked(np.vstack([self._population, fresh]))[:_STARTS]
        low, high = (np.where(space.numeric, bound, starts) for bound in (-1, 1))
        ends = space.snap(descend(surface, starts, low, high, _DESCENT_STEPS, first_step=0.1))
        self._population = np.vstack([self._population, ends])
        return ranked(np.vstack([ends, starts]))[0]

    def _acquisition(
        self, evidence: Evidence, front: Array, far: bool, rng: np.random.Generator
    ) -> Surface:
        if not len(front):
            return lambda points: self._models.believe(points).risk
        values, margins = self._models.expect(np.vstack([evidence.pending, self._population]))
        usable, pending = margins.min(axis=1, initial=0) >= 0, len(evidence.pending)
        front = np.vstack([front, values[:pending][usable[:pending]]])
        ideal, reference = self._box(evidence, np.vstack([front, values[usable]]))
        if not far:
            return expected_gain(self._models, front, ideal, reference, _DOUBT, rng)
        # A box round the front found so far gives no credit for a piece that lies beyond it.
        poor = np.quantile(evidence.values[: self._samples, : self._goals.count], 0.9, axis=0)
        return expected_gain(self._models, front, ideal, np.maximum(reference, poor), 1.0, rng)

    def _box(self, evidence: Evidence, likely: Array) -> tuple[Array, Array]:
        """The corners of the region in which volume counts: round the front that is likely."""
        values = evidence.values[:, : self._goals.count]
        likely = likely[non_dominated(likely)]
        usual = np.subtract(*np.percentile(values, [75, 25], axis=0))
        extent = np.maximum(np.ptp(likely, axis=0), _MARGIN * usual)
        extent = np.where(extent > 0, extent, np.maximum(np.ptp(values, axis=0), 1e-9))
        return likely.max(axis=0) - extent, likely.max(axis=0) + _MARGIN * extent

    def _nearby(self, known: Array, rng: np.random.Generator) -> Array:
        parents = known[rng.integers(len(known), size=_CANDIDATES)]
        reaches = _REACH * 10 ** rng.uniform(-1, 0, (_CANDIDATES, 1))
        steps = self._space.numeric * reaches * rng.normal(size=parents.shape)
        return self._space.snap(parents + steps)

    def _fresh(self, known: Array, rng: np.random.Generator) -> Array:
        """Points anywhere, often on a bound, and known points with one setting changed."""
        space = self._space
        quantiles = rng.uniform(-0.1, 1.1, (2 * _CANDIDATES, len(space)))
        anywhere, others = np.split(space.spread(quantiles.clip(0, 1)), 2)
        changed = space.owners == rng.integers(len(space), size=(_CANDIDATES, 1))
        mixed = np.where(changed, others, known[rng.integers(len(known), size=_CANDIDATES)])
        return np.vstack([anywhere, space.snap(mixed)])
