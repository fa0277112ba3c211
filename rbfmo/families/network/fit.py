"""One network on one sample: its best output weights, and the curvature around them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from typing import Any

import numpy as np
from scipy.linalg import lapack

from rbfmo.arrays import Array
from rbfmo.families.network.layout import Layout
from rbfmo.families.network.network import MIN_PENALTY, Network
from rbfmo.families.network.sample import Sample
from rbfmo.learning.linear_algebra import cholesky

# Single precision halves the time of the curvature. Its rounding, about 1e-7 of each diagonal
# entry, is harmless as long as the penalties outweigh it.
_SINGLE_PRECISION_PENALTY = 2e-7
# Laplace's method sees one mode of many equivalent ones, and so overcharges. At full weight the
# front ends at sizes that still gain on held-out rows.
_OCCAM_WEIGHT = 0.5
_WARP_NATS = 2.5  # a warp is one of about a dozen
_MAX_LEVERAGE = 0.98
_CHUNK = 8192  # samples per block of the Jacobian, to bound memory


class Fit:
    """Parameters are ordered: unit weights, linear weights, the bias, then `Layout`'s.

    Each of the first three has one entry per output.
    """

    def __init__(
        self,
        start: Network,
        sample: Sample,
        moved: tuple[Layout, Array] | None = None,
        activations: Sequence[Array] | None = None,
        near: Array | None = None,
    ) -> None:
        """`sample` has `start`'s warps, and `moved` gives other rows than `start`'s.

        `activations` are its units', if known, and `near` is a guess at the weights.
        """
        self.start, self.sample, self._moved = start, sample, moved
        if moved:
            self.layout, self.unit_rows = moved
            self.distances = self.unit_rows @ sample.inputs
        count = len(start.units)
        self.basis = np.empty((count + len(start.linear) + 1, len(sample)))
        self.basis[count:] = sample.inputs[[*start.linear, -1]]
        if activations is None:
            self.layout.activations(self.distances, out=self.basis[:count])
        elif count:
            self.basis[:count] = activations
        self.weights, self.loss, self.residual, self.mix, self.design, self.design_factor = (
            sample.loss.solved(self.basis, start.penalties[0], near)
        )

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.start.units, len(self.sample.inputs))

    @cached_property
    def unit_rows(self) -> Array:
        return self.layout.rows

    @cached_property
    def distances(self) -> Array:
        return self.unit_rows @ self.sample.inputs

    @cached_property
    def network(self) -> Network:
        return self.layout.network(self.start, self.unit_rows) if self._moved else self.start

    @property
    def error(self) -> float:
        return float(np.sqrt(self.loss / len(self.sample)))

    @property
    def norms(self) -> tuple[float, float]:
        """The sums of squares on which the two penalties act."""
        weights, rows = self.weights, self.unit_rows
        return float(np.vdot(weights, weights)), float(np.vdot(rows, rows))

    @cached_property
    def cost(self) -> float:
        (weights, rows), penalties = self.norms, self.start.penalties
        return self.loss + weights * penalties[0] + rows * penalties[1]

    def moved(self, step: Array) -> Fit:
        """Take a step in the shape parameters, and solve the weights again."""
        moved = (self.layout, self.layout.moved(self.unit_rows, step))
        return Fit(self.start, self.sample, moved, near=self.weights)

    def heights(self, terms: Any) -> Array:
        """The weights of these rows of the basis, as each sample sees them."""
        return self.weights[terms] if self.mix is None else self.weights[terms] @ self.mix

    @cached_property
    def sensitivity(self) -> Array:
        """The output's derivative by each row's distance: (rows, samples)."""
        owner = self.layout.owner
        sensitivity: Array = self.basis[owner]
        sensitivity *= self.distances
        sensitivity *= -2 * self.heights(owner)
        return sensitivity

    @property
    def input_slopes(self) -> Array:
        """The output's derivative by each input: (inputs, samples)."""
        slopes: Array = self.unit_rows[:, :-1].T @ self.sensitivity
        slopes[list(self.start.linear)] += self.heights(slice(len(self.start.units), -1))
        return slopes

    def jacobian(self, samples: slice = slice(None), dtype: Any = np.float64) -> Array:
        """The output's derivative by each parameter: (parameters, samples)."""
        row, column = self.layout.free
        basis, sensitivity = self.design[:, samples], self.sensitivity[:, samples]
        tied = self.layout.tied
        jacobian = np.empty((len(basis) + len(row) + len(tied), basis.shape[1]), dtype)
        jacobian[: len(basis)] = basis
        entries = jacobian[len(basis) : len(basis) + len(row)]
        sensitivity.astype(dtype, copy=False).take(row, axis=0, out=entries, mode="clip")
        inputs = self.sample.single_inputs if dtype is np.float32 else self.sample.inputs
        entries *= inputs[column, samples]
        if len(tied):
            jacobian[-len(tied) :] = tied @ (sensitivity * self.distances[:, samples])
        return jacobian

    def _blocks(self) -> Iterable[Array]:
        """The Jacobian in the precision that suffices, a bounded number of samples at a time."""
        firsts = range(0, len(self.sample), _CHUNK)
        return (self.jacobian(slice(first, first + _CHUNK), self.precision) for first in firsts)

    @property
    def prior(self) -> Array:
        """The penalties' curvature for each parameter."""
        (weights, rows), tied = self.start.penalties, self.layout.tied
        prior = np.full(len(self.design) + len(self.layout.free[0]) + len(tied), rows + MIN_PENALTY)
        prior[: len(self.design)] = weights
        if len(tied):
            prior[-len(tied) :] = (
                rows * tied @ (self.unit_rows[:, :-1] ** 2).sum(axis=1) + MIN_PENALTY
            )
        return prior

    @property
    def negative_gradient(self) -> Array:
        """Minus half the cost's gradient. It is zero for the weights, which are already optimal."""
        pull = self.sensitivity @ (self.sample.inputs * self.residual).T
        pull -= self.start.penalties[1] * self.unit_rows
        scales = self.layout.tied @ (pull * self.unit_rows).sum(axis=1)
        return np.concatenate([np.zeros(len(self.design)), pull[self.layout.free], scales])

    @property
    def precision(self) -> Any:
        coarse = min(self.start.penalties) > _SINGLE_PRECISION_PENALTY * len(self.sample)
        return np.float32 if coarse else np.float64

    @cached_property
    def curvature(self) -> Array:
        """The Gauss-Newton approximation to half the cost's Hessian."""
        curvature = reduce(np.add, (block @ block.T for block in self._blocks())).astype(float)
        curvature.flat[:: len(curvature) + 1] += self.prior
        return curvature

    @cached_property
    def factor(self) -> Array:
        return cholesky(self.curvature)

    @cached_property
    def whitener(self) -> Array:
        """The inverse of `factor`. Its Gram matrix is the covariance, over the noise."""
        return lapack.dtrtri(self.factor, lower=1)[0]

    @cached_property
    def variances(self) -> Array:
        variances: Array = np.einsum("ij,ij->j", self.whitener, self.whitener)
        return variances

    @property
    def penalised_error(self) -> float:
        """What the search minimises: two estimates of the error on new rows, averaged.

        One is Laplace's evidence per sample (MacKay 1992, "A practical Bayesian framework for
        backpropagation networks"), which charges for each parameter. The other is the
        leave-one-out error, which charges for units that rest on a few rows.
        """
        occam = np.sum(np.log(self.factor.diagonal() / np.sqrt(self.prior)))
        occam += _WARP_NATS * len(self.start.used_warps)
        optimism = np.sum(self.left_out_residual**2 - self.residual**2)
        return self.sample.loss.error(self.cost, _OCCAM_WEIGHT * occam, self.loss + optimism)

    @cached_property
    def leverage(self) -> Array:
        whitener = self.whitener.astype(self.precision)
        blocks = (whitener @ block for block in self._blocks())
        return np.concatenate([np.einsum("ij,ij->j", block, block) for block in blocks])

    @property
    def left_out_residual(self) -> Array:
        """Each sample's residual had the fit not seen it, to first order."""
        return self.residual / (1 - np.minimum(self.leverage, _MAX_LEVERAGE))

    def as_terms(self, functions: Array) -> Array:
        """The columns that these would add to the Jacobian, for the outputs that suit each."""
        if self.mix is None:
            return functions
        pulls = functions @ (self.mix * self.residual).T + 1e-100
        return functions * (pulls / np.linalg.norm(pulls, axis=1, keepdims=True) @ self.mix)

    def gains(self, columns: Array) -> tuple[Array, Array]:
        """For each candidate column, the fall in cost if it joined, and its coefficient.

        Every present parameter may adapt, to first order, so a column that merely repeats what the
        network can already do gains nothing.
        """
        overlap = self.whitener @ (
            self.jacobian(dtype=self.precision) @ columns.T.astype(self.precision)
        )
        length = np.einsum("ij,ij->i", columns, columns)
        novelty = np.maximum(length - np.einsum("ij,ij->j", overlap, overlap), 1e-5 * length)
        pull = columns @ self.residual - overlap.T @ (self.whitener @ self.negative_gradient)
        coefficients = pull / (novelty + max(self.start.penalties))
        return pull * coefficients, coefficients
