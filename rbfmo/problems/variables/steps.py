"""Crossovers that step from each parent, by what the population around it shows.

Each has its counterpart for labels and for permutations, so that one set of islands suits all.
"""

from abc import abstractmethod
from typing import Any

import numpy as np

from rbfmo.arrays import Array, Indices, Mask
from rbfmo.evolution.operators import BatchCrossover, Parents
from rbfmo.problems.variables.space import Space
from rbfmo.problems.variables.variation import Vector, as_genomes

Rng = np.random.Generator


class Step(BatchCrossover):
    def __call__(self, parents: Parents, couples: Indices, problem: Any, rng: Rng) -> list[Vector]:
        space, chosen = problem.space, couples.ravel()
        children = self._step(parents, chosen, space, rng).clip(space.low, space.high)
        for order in space.orders:
            children[:, order] = self._reorder(parents.vectors[chosen][:, order], rng)
        return as_genomes(children)

    @abstractmethod
    def _step(self, parents: Parents, chosen: Indices, space: Space, rng: Rng) -> Array: ...

    def _reorder(self, orders: Array, rng: Rng) -> Array:
        """Reverse a stretch of each."""
        places, start, end = _stretches(orders, rng)
        inside = (start <= places) & (places <= end)
        return np.take_along_axis(orders, np.where(inside, start + end - places, places), axis=1)


class Centroid(Step):
    """The mean of four neighbours, in which their errors cancel, and a small step from there.

    It draws inwards. Without that, the other steps settle early in optima on the bounds (WFG9).
    """

    def _step(self, parents: Parents, chosen: Indices, space: Space, rng: Rng) -> Array:
        near = parents.near(chosen, 6, rng)
        children = near[:4].mean(axis=0) + 0.25 * (near[4] - near[5])
        if len(labels := space.labels):
            mixed = np.where(rng.random(children.shape) < 0.5, parents.vectors[chosen], near[0])
            children[:, labels] = mixed[:, labels]
        return children


class Differential(Step):
    """Add the difference of two neighbours, which points along the front (Storn and Price)."""

    def _step(self, parents: Parents, chosen: Indices, space: Space, rng: Rng) -> Array:
        own, (first, second) = parents.vectors[chosen], parents.near(chosen, 2, rng)
        factor = rng.integers(1, 3, size=(len(own), 1)) / 2
        children = own + factor * (first - second)
        if len(labels := space.labels):
            taken = (first != second) & (rng.random(own.shape) < factor)
            children[:, labels] = np.where(taken, first, own)[:, labels]
        return children


class Coordinate(Step):
    """Add the difference of any two members in one variable: often just that of two optima."""

    def _step(self, parents: Parents, chosen: Indices, space: Space, rng: Rng) -> Array:
        own = parents.vectors[chosen]
        first, second = parents.vectors[rng.integers(len(parents.vectors), size=(2, len(own)))]
        return _in_one_variable(own, own + first - second, space, rng)

    def _reorder(self, orders: Array, rng: Rng) -> Array:
        """Move one item to the other end of a stretch."""
        places, start, end = _stretches(orders, rng)
        turned = start + (places - start + rng.choice([-1, 1], start.shape)) % (end - start + 1)
        inside = (start <= places) & (places <= end)
        return np.take_along_axis(orders, np.where(inside, turned, places), axis=1)


class Jump(Step):
    """Change one variable, perhaps to anywhere. It brings back what the population has lost."""

    def _step(self, parents: Parents, chosen: Indices, space: Space, rng: Rng) -> Array:
        own, shape, span = parents.vectors[chosen], (len(chosen), 1), space.high - space.low
        # It reaches past the bounds, so that the bounds themselves are often tried.
        anywhere = space.low + span * rng.uniform(-0.2, 1.2, shape)
        nearby = own + span * rng.laplace(0, 0.05, shape)
        return _in_one_variable(
            own, np.where(rng.random(shape) < 0.4, anywhere, nearby), space, rng
        )


def _in_one_variable(own: Array, moved: Array, space: Space, rng: Rng) -> Array:
    """A label becomes any other. A bit mostly trades with another, which keeps their sum."""
    if len(labels := space.labels):
        options = space.high[labels] + 1
        shift = rng.integers(1, np.maximum(options, 2), size=(len(own), len(labels)))
        moved[:, labels] = (own[:, labels] + shift) % options
    one: Mask = np.arange(own.shape[1]) == rng.integers(own.shape[1], size=(len(own), 1))
    if len(bits := space.bits) > 1:
        rows, flipped = np.arange(len(own)), one[:, bits]
        opposite = own[:, bits] != (own[:, bits] * flipped).sum(axis=1, keepdims=True)
        partner = (opposite + rng.random(opposite.shape)).argmax(axis=1)
        trades = flipped.any(axis=1) & opposite[rows, partner] & (rng.random(len(own)) < 0.85)
        one[rows, bits[partner]] |= trades
    return np.where(one, moved, own)


def _stretches(orders: Array, rng: Rng) -> tuple[Indices, Indices, Indices]:
    start, end = np.sort(rng.integers(orders.shape[1], size=(2, len(orders), 1)), axis=0)
    return np.arange(orders.shape[1]), start, end
