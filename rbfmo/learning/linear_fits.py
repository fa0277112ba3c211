"""Ridge and logistic regression, as in scikit-learn, whose import would add a second to a run.

Inputs are (rows, columns). The weights end in the intercept, which has no penalty.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from rbfmo.arrays import Array, Indices


def ridge(inputs: Array, target: Array, counts: Array, penalties: Array) -> Array:
    """With the penalty of least leave-one-out error."""
    means, mean, roots = counts @ inputs / counts.sum(), counts @ target / counts.sum(), counts**0.5
    centred, wanted = (inputs - means) * roots[:, None], (target - mean) * roots
    variances, directions = np.linalg.eigh(centred.T @ centred)
    parts = centred @ directions
    inverses = 1 / (variances.clip(0)[:, None] + penalties)  # (columns, penalties)
    solutions = inverses * (wanted @ parts)[:, None]
    leverages = parts**2 @ inverses + (counts / counts.sum())[:, None]
    left_out = (wanted[:, None] - parts @ solutions) / np.maximum(1 - leverages, 1e-12)
    slopes = directions @ solutions[:, np.argmin(np.sum(left_out**2, axis=0))]
    return np.append(slopes, mean - slopes @ means)


def logistic(
    inputs: Array, codes: Indices, counts: Array, penalties: Sequence[float]
) -> Iterator[Array]:
    """For each penalty, the classes' scores as (columns + 1, classes)."""
    from scipy.optimize import minimize

    design = np.column_stack([inputs, np.ones(len(inputs))])
    truth, shares = np.eye(codes.max() + 1)[codes].T, counts / counts.sum()
    free = np.eye(len(truth))[1:] if len(truth) == 2 else np.eye(len(truth))  # of two, the second

    def cost(flat: Array, penalty: float) -> tuple[float, Array]:
        weights = flat.reshape(-1, len(free))
        logs = special.log_softmax((weights @ free).T @ design.T, axis=0)
        gradient = (free @ (np.exp(logs) - truth) * shares @ design).T
        gradient[:-1] += penalty * weights[:-1]
        loss = -np.sum(logs * truth, axis=0) @ shares + penalty / 2 * np.sum(weights[:-1] ** 2)
        return loss, gradient.ravel()

    flat = np.zeros(design.shape[1] * len(free))
    options = {"maxiter": 100, "gtol": 1e-4, "ftol": 1e-14}
    for penalty in penalties:
        flat = minimize(cost, flat, penalty / counts.sum(), "L-BFGS-B", jac=True, options=options).x
        yield flat.reshape(-1, len(free)) @ free
