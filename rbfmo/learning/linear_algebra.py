"""Solving positive definite systems, without SciPy's checks, which cost more than small ones do."""

import numpy as np
from scipy.linalg import lapack

from rbfmo.arrays import Array


def cholesky(matrix: Array) -> Array:
    """The lower factor, from the upper triangle.

    Where rounding made the matrix indefinite, its diagonal is raised.
    """
    for jitter in (0, 1e-12, 1e-9, 1e-6, 1e-4, 1e-2):
        raised = matrix + np.diag(jitter * matrix.diagonal()) if jitter else matrix
        factor, failed = lapack.dpotrf(raised.T, lower=1)
        if not failed:
            return factor
    raise np.linalg.LinAlgError("the matrix is not finite")


def solve(factor: Array, right: Array) -> Array:
    return lapack.dpotrs(factor, right, lower=1)[0]
