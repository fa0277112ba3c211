"""Levenberg-Marquardt on the units' shapes, with the weights projected out."""

from dataclasses import replace

import numpy as np

from rbfmo.families.network.fit import Fit
from rbfmo.families.network.network import MIN_PENALTY
from rbfmo.learning.linear_algebra import cholesky, solve
from rbfmo.learning.losses import Logistic, Squares

EXACT = 1e-7  # an NRMSE below which a fit counts as exact
_FIRST_DAMPING = 0.02  # times the loss
_MAX_REJECTIONS = 6
# What is believed of the rows' variance before any data, and how many parameters' worth the beliefs
# on weights and on rows have. Small noisy tables need them: they keep the units wide.
_ROW_VARIANCE, _PRIOR_COUNTS = 0.05, np.array([2, 10])
_WEIGHT_VARIANCE = {Squares: 1.0, Logistic: 2.0}
# The evidence takes the units' places as given, but a search picked them, partly to suit the noise.
# So output weights are shrunk more, by this times the noise, which curbs large, cancelling ones.
_SHRINKAGE = {Squares: 10.0, Logistic: 3.0}


def descend(fit: Fit, steps: int, tolerance: float) -> tuple[Fit, int]:
    """Return the improved fit, and how many networks were tried on the way.

    The step comes from the joint system with undamped weights, which is Kaufman's form of
    variable projection. It stops once two steps in a row gain less than `tolerance` of the cost.
    """
    linear = len(fit.design)
    damping = _FIRST_DAMPING * fit.loss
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
    counts = np.array([determined[: len(fit.design)].sum(), determined[len(fit.design) :].sum()])
    loss = fit.sample.loss
    noise = loss.noise(fit.loss, counts.sum())
    believed = _PRIOR_COUNTS * [_WEIGHT_VARIANCE[type(loss)], _ROW_VARIANCE]
    variances = (np.array(fit.norms) + believed) / (counts + _PRIOR_COUNTS)
    variances[0] /= 1 + _SHRINKAGE[type(loss)] * np.sqrt(noise)
    weights, rows = np.maximum(noise / variances, MIN_PENALTY).tolist()
    start = replace(fit.start, penalties=(weights, rows))
    return Fit(start, fit.sample, (fit.layout, fit.unit_rows), near=fit.weights)
