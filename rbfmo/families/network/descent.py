"""Levenberg-Marquardt on the units' shapes, with the weights projected out."""

from dataclasses import replace

import numpy as np

from rbfmo.families.network.fit import Fit, cholesky, solve
from rbfmo.families.network.network import MIN_PENALTY

EXACT = 1e-7  # an NRMSE below which a fit counts as exact
_FIRST_DAMPING = 0.02  # times the squared error
_MAX_REJECTIONS = 6
# What is believed of the variances of weights and of rows before any data, and how many
# parameters' worth that belief has. Small noisy tables need it: it keeps their units wide.
_PRIOR_VARIANCES, _PRIOR_COUNTS = np.array([1.0, 0.05]), np.array([2, 10])
# The evidence takes the units' places as given, but a search picked them, partly to suit the noise.
# So output weights are shrunk more, by this times the NRMSE, which curbs large, cancelling ones.
_SHRINKAGE = 10.0


def descend(fit: Fit, steps: int, tolerance: float) -> tuple[Fit, int]:
    """Return the improved fit, and how many networks were tried on the way.

    The step comes from the joint system with undamped weights, which is Kaufman's form of
    variable projection. It stops once two steps in a row gain less than `tolerance` of the cost.
    """
    linear = len(fit.basis)
    damping = _FIRST_DAMPING * fit.squared_error
    tried = slow_steps = 0
    for _ in range(steps if fit.start.units else 0):
        shape, downhill = np.arange(linear, len(fit.curvature)), fit.negative_gradient
        for _ in range(_MAX_REJECTIONS):
            damped = fit.curvature.copy()
            damped[shape, shape] += damping
            step = solve(cholesky(damped), downhill)[linear:]
            trial = fit.moved(step)
            tried += 1
            if trial.cost < fit.cost:
                break
            damping *= 5
        else:
            break
        gain = fit.cost - trial.cost
        expected = max(gain, float(step @ (downhill[linear:] + damping * step)))
        damping *= max(0.2, 1 - (2 * gain / expected - 1) ** 3)  # Nielsen (1999)
        slow_steps = slow_steps + 1 if gain < tolerance * fit.cost else 0
        fit = trial
        if slow_steps == 2 or fit.error < EXACT / 100:
            break
    return fit, tried


def adapt_penalties(fit: Fit) -> Fit:
    """MacKay's update: each penalty becomes the noise variance over its parameters' variance.

    So the penalties fade as the residual does, and noise-free data is fitted exactly.
    """
    determined = np.clip(1 - fit.prior * fit.variances, 0, 1)
    counts = np.array([determined[: len(fit.basis)].sum(), determined[len(fit.basis) :].sum()])
    noise = fit.squared_error / max(len(fit.sample) - counts.sum(), 1)
    variances = (np.array(fit.norms) + _PRIOR_COUNTS * _PRIOR_VARIANCES) / (counts + _PRIOR_COUNTS)
    variances[0] /= 1 + _SHRINKAGE * np.sqrt(noise)
    weights, rows = np.maximum(noise / variances, MIN_PENALTY).tolist()
    return Fit(
        replace(fit.start, penalties=(weights, rows)), fit.sample, (fit.layout, fit.unit_rows)
    )
