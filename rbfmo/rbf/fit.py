"""One network on one sample: its least-squares weights, and the curvature around them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import lapack

from rbfmo.rbf.layout import Layout
from rbfmo.rbf.network import MIN_PENALTY, Array, Network

# Single precision halves the time of the curvature. Its rounding, about 1e-7 of each diagonal
# entry, is harmless as long as the penalties outweigh it.
_SINGLE_PRECISION_PENALTY = 2e-7
# Laplace's method sees one mode of many equivalent ones, and so overcharges. At full weight the
# front ends at sizes that still gain on held-out rows.
_OCCAM_WEIGHT = 0.5
_MAX_LEVERAGE = 0.98
_CHUNK = 8192  # samples per block of the Jacobian, to bound memory


@dataclass(frozen=True, eq=False)
class Sample:
    """Scaled data. `inputs` is (inputs + 1, samples), and its last row is all ones."""

    inputs: Array
    target: Array

    def __len__(self) -> int:
        return len(self.target)

    @property
    def dimensions(self) -> int:
        return len(self.inputs) - 1


def cholesky(matrix: Array) -> Array:
    """The lower factor. Where rounding made the matrix indefinite, its diagonal is raised."""
    for jitter in (0, 1e-12, 1e-9, 1e-6, 1e-4, 1e-2):
        raised = matrix + np.diag(jitter * matrix.diagonal()) if jitter else matrix
        factor, failed = lapack.dpotrf(raised.T, lower=1)
        if not failed:
            return factor
    raise np.linalg.LinAlgError("the matrix is not finite")


def solve(factor: Array, right: Array) -> Array:
    return lapack.dpotrs(factor, right, lower=1)[0]


class Fit:
    """Parameters are ordered: unit weights, linear weights, the bias, then `Layout`'s."""

    def __init__(
        self,
        start: Network,
        sample: Sample,
        moved: tuple[Layout, Array] | None = None,
        activations: Sequence[Array] | None = None,
    ) -> None:
        """`moved` gives other rows than `start`'s. `activations` are its units', if known."""
        self.start, self.sample, self._moved = start, sample, moved
        if moved:
            self.layout, self.rows = moved
        units = self.layout.activations(self.distances) if activations is None else activations
        self.basis = np.array([*units, *(sample.inputs[n] for n in (*start.linear, -1))])
        gram = self.basis @ self.basis.T
        gram.flat[:: len(gram) + 1] += start.penalties[0]
        self.basis_factor = cholesky(gram)
        self.weights = solve(self.basis_factor, self.basis @ sample.target)
        self.residual = sample.target - self.weights @ self.basis
        self.squared_error = float(self.residual @ self.residual)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.start.units, len(self.sample.inputs))

    @cached_property
    def rows(self) -> Array:
        return self.layout.rows

    @cached_property
    def distances(self) -> Array:
        return self.rows @ self.sample.inputs

    @cached_property
    def network(self) -> Network:
        return self.layout.network(self.start, self.rows) if self._moved else self.start

    @property
    def error(self) -> float:
        return float(np.sqrt(self.squared_error / len(self.sample)))

    @cached_property
    def norms(self) -> Array:
        """The sums of squares on which the two penalties act."""
        return np.array([self.weights @ self.weights, np.sum(self.rows * self.rows)])

    @cached_property
    def cost(self) -> float:
        return self.squared_error + float(self.norms @ self.start.penalties)

    def moved(self, step: Array) -> Fit:
        """Take a step in the shape parameters, and solve the weights again."""
        return Fit(self.start, self.sample, (self.layout, self.layout.moved(self.rows, step)))

    @cached_property
    def sensitivity(self) -> Array:
        """The output's derivative by each row's distance: (rows, samples)."""
        owner = self.layout.owner
        sensitivity: Array = self.basis[owner]
        sensitivity *= self.distances
        sensitivity *= -2 * self.weights[owner, None]
        return sensitivity

    def jacobian(self, samples: slice = slice(None), dtype: Any = np.float64) -> Array:
        """The output's derivative by each parameter: (parameters, samples)."""
        row, column = self.layout.free
        basis, sensitivity = self.basis[:, samples], self.sensitivity[:, samples]
        tied = self.layout.tied
        jacobian = np.empty((len(basis) + len(row) + len(tied), basis.shape[1]), dtype)
        jacobian[: len(basis)] = basis
        entries = jacobian[len(basis) : len(basis) + len(row)]
        sensitivity.astype(dtype, copy=False).take(row, axis=0, out=entries, mode="clip")
        entries *= self.sample.inputs[:, samples].astype(dtype, copy=False)[column]
        if len(tied):
            jacobian[-len(tied) :] = tied @ (sensitivity * self.distances[:, samples])
        return jacobian

    @cached_property
    def prior(self) -> Array:
        """The penalties' curvature for each parameter."""
        slopes = self.layout.tied @ np.sum(self.rows[:, :-1] ** 2, axis=1)
        shape = np.concatenate([np.ones(len(self.layout.free[0])), slopes])
        ridge = np.full(len(self.basis), self.start.penalties[0])
        return np.concatenate([ridge, self.start.penalties[1] * shape + MIN_PENALTY])

    @cached_property
    def descent(self) -> Array:
        """Minus half the cost's gradient. It is zero for the weights, which are already optimal."""
        pull = (self.sensitivity * self.residual) @ self.sample.inputs.T
        pull -= self.start.penalties[1] * self.rows
        scales = self.layout.tied @ np.sum(pull * self.rows, axis=1)
        return np.concatenate([np.zeros(len(self.basis)), pull[self.layout.free], scales])

    @property
    def precision(self) -> Any:
        coarse = min(self.start.penalties) > _SINGLE_PRECISION_PENALTY * len(self.sample)
        return np.float32 if coarse else np.float64

    @cached_property
    def curvature(self) -> Array:
        """The Gauss-Newton approximation to half the cost's Hessian."""
        curvature = np.diag(self.prior)
        for first in range(0, len(self.sample), _CHUNK):
            block = self.jacobian(slice(first, first + _CHUNK), self.precision)
            curvature += block @ block.T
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
        backpropagation networks"), on the scale of an RMSE. It charges for each parameter. The
        other is the leave-one-out error, which charges for units that rest on a few rows.
        """
        occam = np.sum(np.log(self.factor.diagonal() / np.sqrt(self.prior))) / len(self.sample)
        evidence = np.sqrt(self.cost / len(self.sample)) * np.exp(_OCCAM_WEIGHT * occam)
        return float(np.sqrt(evidence * np.sqrt(np.mean(self.left_out_residual**2))))

    @cached_property
    def leverage(self) -> Array:
        whitener = self.whitener.astype(self.precision)
        blocks = (
            whitener @ self.jacobian(slice(first, first + _CHUNK), self.precision)
            for first in range(0, len(self.sample), _CHUNK)
        )
        return np.concatenate([np.einsum("ij,ij->j", block, block) for block in blocks])

    @property
    def left_out_residual(self) -> Array:
        """Each sample's residual had the fit not seen it, to first order."""
        return self.residual / (1 - np.minimum(self.leverage, _MAX_LEVERAGE))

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
        pull = columns @ self.residual - overlap.T @ (self.whitener @ self.descent)
        coefficients = pull / (novelty + max(self.start.penalties))
        return pull * coefficients, coefficients
