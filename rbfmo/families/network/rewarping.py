"""The operator that changes the scale of an input."""

from dataclasses import replace

import numpy as np

from rbfmo.arrays import Array
from rbfmo.families.network.family import NetworkFamily
from rbfmo.families.network.fit import Fit
from rbfmo.families.network.network import Network
from rbfmo.learning.features import Warp

_CANDIDATES = 48  # scoring them costs about one step of refinement
_PRICE = 4.0  # of a warp, in variances of the noise: Akaike's, for its two parameters


def rewarp(network: Network, problem: NetworkFamily, rng: np.random.Generator) -> Network:
    """Give one input the warp, or the plain scale, that promises most."""
    return best_warp(network, problem, rng)[0]


def best_warp(
    network: Network, problem: NetworkFamily, rng: np.random.Generator
) -> tuple[Network, bool]:
    """Also return whether it promises to pay."""
    own = dict(network.warps)
    options: list[tuple[int, Warp | None]] = [
        (index, warp)
        for index in sorted(network.inputs)
        for warp in (None, *problem.warp_options[index])
        if warp != own.get(index)
    ]
    if not options:
        return network, False
    options = [options[n] for n in rng.permutation(len(options))[:_CANDIDATES]]
    fit, indices = problem.fit(network), [index for index, _ in options]
    slopes, old = fit.input_slopes[indices], fit.sample.inputs[indices]
    new = np.array([problem.samples.values(*option) for option in options])
    stretch, shift = _nearest_line(new, old, slopes**2)
    gains, steps = fit.gains(slopes * (stretch[:, None] * new + shift[:, None] - old))
    # The best step along each change is known, but only the whole one, of 1, can be taken.
    gains *= (2 * steps - 1) / (steps**2 + 1e-30)
    noise = fit.sample.loss.noise(fit.loss, network.parameters)
    gains -= _PRICE * noise * np.array([bool(warp) - (n in own) for n, warp in options])
    best = int(np.argmax(gains))
    return _warped(fit, *options[best], new[best]), bool(gains[best] > 0)


def _warped(fit: Fit, index: int, warp: Warp | None, new: Array) -> Network:
    """Each row of a unit keeps its place and its width, where it acts."""
    stretch, shift = _nearest_line(new, fit.sample.inputs[index], fit.sensitivity**2)
    rows, free = fit.unit_rows.copy(), ~fit.layout.round[fit.layout.owner]
    rows[:, -1] += rows[:, index] * shift * free
    rows[free, index] *= stretch[free]
    warps = dict(fit.network.warps) | {index: warp}
    kept = tuple(sorted((n, own) for n, own in warps.items() if own))
    return fit.layout.network(replace(fit.network, warps=kept), rows)


def _nearest_line(x: Array, y: Array, weights: Array) -> tuple[Array, Array]:
    """For each row of `weights`, the slope and the intercept of y on x."""
    weights = (weights + 1e-100) / (weights + 1e-100).sum(axis=1, keepdims=True)
    mean_x, mean_y = (weights * x).sum(axis=1), (weights * y).sum(axis=1)
    centred = x - mean_x[:, None]
    # The small constant gives a slope of 1 to a row that acts on one value alone.
    slope = ((weights * centred * y).sum(axis=1) + 1e-9) / (
        (weights * centred**2).sum(axis=1) + 1e-9
    )
    return slope, mean_y - slope * mean_x
