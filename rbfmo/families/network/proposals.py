"""Random new units, placed where the network errs most.

Inputs have unit variance, so a slope of 0.5 spans all the rows and one of 4 about a fifth of them.
Draws need only be that broad: the best of many is taken, and then refined. Counts of inputs are
geometric, to favour the few-input units that are cheap and can be read.
"""

from collections.abc import Sequence

import numpy as np

from rbfmo.arrays import Array, Indices
from rbfmo.families.network.fit import Fit
from rbfmo.families.network.network import Unit

Rng = np.random.Generator

_MAX_ROUND_INPUTS = 12  # beyond this a round unit is too large, if any other shape is allowed


def propose_units(fit: Fit, shapes: Sequence[str], count: int, rng: Rng) -> list[Unit]:
    """Units of one random shape, on rows drawn in proportion to their squared residual."""
    cumulative = np.cumsum(fit.residual**2)
    centres = fit.sample.inputs[
        :-1, np.searchsorted(cumulative, rng.random(count) * cumulative[-1])
    ].T
    options = [
        *affordable(shapes, fit.sample.dimensions),
        *(["relative"] if fit.network.units else []),
    ]
    match options[rng.integers(len(options))]:
        case "round":
            return [_round(centre, len(fit.sample), rng) for centre in centres]
        # A unit that the network has, in a new place: its inputs are known to matter.
        case "relative":
            units = [fit.network.units[i] for i in rng.integers(len(fit.network.units), size=count)]
            return [
                u.centred_on(c).widened(_log_uniform(0.4, 1.5, rng))
                for u, c in zip(units, centres, strict=True)
            ]
        case shape:
            shares = input_shares(fit)
            return [
                (_ellipse if shape == "ellipse" else _ridge)(centre, shares, rng)
                for centre in centres
            ]


def affordable(shapes: Sequence[str], inputs: int) -> Sequence[str]:
    return [shape for shape in shapes if shape != "round" or inputs <= _MAX_ROUND_INPUTS] or shapes


def input_shares(fit: Fit) -> Array:
    """How likely each input is to be tried: mostly by how much the network relies on it."""
    slopes = fit.unit_rows[:, :-1] ** 2 * np.mean(fit.sensitivity**2, axis=1)[:, None]
    reliance = slopes.sum(axis=0) ** 0.25 + 1e-12
    return 0.75 * reliance / reliance.sum() + 0.25 / len(reliance)


def _round(centre: Array, samples: int, rng: Rng) -> Unit:
    """From a spike on a few rows to a swell over all of them."""
    radius = _log_uniform(1.2 * samples ** (-1 / len(centre)), 1.5, rng)
    return Unit.sphere(centre, radius * np.sqrt(len(centre)))


def _ellipse(centre: Array, shares: Array, rng: Rng) -> Unit:
    inputs = _some_inputs(shares, rng.geometric(0.45), rng)
    slopes = np.zeros(len(centre))
    slopes[inputs] = (
        _log_uniform(0.5, 4, rng) / np.sqrt(len(inputs)) * rng.lognormal(0, 0.4, len(inputs))
    )
    return Unit.ellipse(centre, slopes)


def _ridge(centre: Array, shares: Array, rng: Rng) -> Unit:
    inputs = _some_inputs(shares, 1 + rng.geometric(0.3), rng)
    row = np.zeros((1, len(centre) + 1))
    row[0, inputs] = rng.normal(size=len(inputs))
    return Unit(row * _log_uniform(0.4, 2.5, rng) / np.linalg.norm(row)).centred_on(centre)


def _some_inputs(shares: Array, count: int, rng: Rng) -> Indices:
    """Draw without replacement, in proportion to `shares`."""
    return np.argsort(rng.exponential(size=len(shares)) / shares, kind="stable")[:count]


def _log_uniform(low: float, high: float, rng: Rng) -> float:
    return float(low * (high / low) ** rng.random())
