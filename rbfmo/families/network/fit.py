"""One network on one sample: its least-squares weights, and the curvature around them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from rbfmo.arrays import Array
from rbfmo.families.network.layout import Layout
from rbfmo.families.network.network import MIN_PENALTY, Network

# Single precision halves the time of the curvature. Its rounding, about 1e-7 of each diagonal
# entry, is harmless as long as the penalties outweigh it.
_SINGLE_PRECISION_PENALTY = 2e-7
# Laplace's method sees one mode of many equivalent ones, and so overcharges. At full weight the
# front ends at sizes that still gain on held-out rows.
_OCCAM_WEIGHT = 0.5
_MAX_LEVERAGE = 0.98
_CHUNK = 8192  # samples per block of the Jacobian, to bound memory


@dataclass(frozen=True, eq=False)
class ScaledRows:
    """Scaled data. `inputs` is (inputs + 1, samples), and its last row is all ones."""

    inputs: Array
    target: Array

    def __len__(self) -> int:
        return len(self.target)

    @cached_property
    def single_inputs(self) -> NDArray[np.float32]:
        return self.inputs.astype(np.float32)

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
        sample: ScaledRows,
        moved: tuple[Layout, Array] | None = None,
        activations: Sequence[Array] | None = None,
    ) -> None:
        """`moved` gives other rows than `start`'s. `activations` are its units', if known."""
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
        return float(np.sqrt(self.squared_error / len(self.sample)))

    @property
    def norms(self) -> tuple[float, float]:
        """The sums of squares on which the two penalties act."""
        return float(self.weights @ self.weights), float(np.vdot(self.unit_rows, self.unit_rows))

    @cached_property
    def cost(self) -> float:
        (weights, rows), penalties = self.norms, self.start.penalties
        return self.squared_error + weights * penalties[0] + rows * penalties[1]

    def moved(self, step: Array) -> Fit:
        """Take a step in the shape parameters, and solve the weights again."""
        return Fit(self.start, self.sample, (self.layout, self.layout.moved(self.unit_rows, step)))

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
        prior = np.full(len(self.basis) + len(self.layout.free[0]) + len(tied), rows + MIN_PENALTY)
        prior[: len(self.basis)] = weights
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
        return np.concatenate([np.zeros(len(self.basis)), pull[self.layout.free], scales])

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
        backpropagation networks"), on the scale of an RMSE. It charges for each parameter. The
        other is the leave-one-out error, which charges for units that rest on a few rows.
        """
        occam = np.sum(np.log(self.factor.diagonal() / np.sqrt(self.prior))) / len(self.sample)
        evidence = np.sqrt(self.cost / len(self.sample)) * np.exp(_OCCAM_WEIGHT * occam)
        return float(np.sqrt(evidence * np.sqrt(np.mean(self.left_out_residual**2))))

    @cached_property
    def leverage(self) -> Array:
        whitener = self.whitener.astype(self.precision)
        blocks = (whitener @ block for block in self._blocks())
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
        pull = columns @ self.residual - overlap.T @ (self.whitener @ self.negative_gradient)
        coefficients = pull / (novelty + max(self.start.penalties))
        return pull * coefficients, coefficients
