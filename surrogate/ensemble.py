"""An ensemble of wide MLPs that knows how unsure it is.

Each member is `sum_j v_j cos(u_j . (s x) + b_j)`, less its own random starting function, with its
weights pulled towards their starting draw. Training is by Gauss-Newton steps, solved among the
observations, which are fewer than the weights. The same linearisation (Laplace's) gives the
variance of a prediction, and the evidence. Autograd climbs the evidence for the input scales `s`,
the amplitude, the noise and a warp of the results, so there is nothing to choose by hand.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from surrogate.descent import one_thread
from surrogate.space import Array

_MEMBERS, _UNITS = 3, 64
_TAILS = 5  # slopes are Student-t with these degrees of freedom, so that some units are sharp
_HIDDEN_FREEDOM = 0.5  # the prior deviation of a hidden weight from its draw; an output's is 1
_STEP = 0.3  # of a full Gauss-Newton step
_AMPLITUDE, _NOISE, _WARP = -3, -2, -1  # places in `_hyper`, after the input scales; all logarithms
_MAX_EXCESS = 1e12  # over the best result, in units of the median's; more would overflow
_QUIET = 1e-3  # a noise level, as a share of the results' deviation, that counts as none


class _Pass(NamedTuple):
    inputs: Tensor  # (points, inputs + 1)
    by_output: Tensor  # (members, points, units): the derivative by each output weight
    by_hidden: Tensor  # the same by each unit's input sum
    at_prior: Tensor  # (members, points): the linearised network, at its starting weights

    def kernel(self, other: "_Pass") -> Tensor:
        """The product of two Jacobians, without forming them. The 1 is the output's bias."""
        hidden = (self.by_hidden @ other.by_hidden.mT) * (self.inputs @ other.inputs.T)
        return self.by_output @ other.by_output.mT + hidden + 1


class Ensemble:
    """`predict` and `targets` are warped and standardised; `estimate` is in the results' units."""

    _seen: _Pass
    _dual: Tensor

    def __init__(self, width: int, rng: np.random.Generator) -> None:
        shape = (_MEMBERS, 1, _UNITS)
        slopes = rng.normal(size=(_MEMBERS, width, _UNITS)) / np.sqrt(
            rng.chisquare(_TAILS, shape) / _TAILS
        )
        self._hidden_prior = torch.as_tensor(
            np.concatenate([slopes, rng.uniform(0, 2 * np.pi, shape)], 1)
        )
        self._output_prior = torch.as_tensor(rng.normal(size=shape))
        self._hidden, self._output = self._hidden_prior.clone(), self._output_prior.clone()
        # Normal priors on the log scales, amplitude, noise and warp. A unit starts with about one
        # wave across the space, however many inputs it has. The noise's prior is the widest, and
        # its steps the longest, because it ranges from rounding to most of the spread.
        self._hyper_mean = torch.as_tensor(
            np.array([math.log(2.5 / math.sqrt(width))] * width + [0, -3, 0])
        )
        self._hyper_deviation = torch.as_tensor(np.array([0.8] * width + [1, 3, 1.5]))
        self._rates = torch.as_tensor(np.array([0.15] * width + [0.15, 0.4, 0.15]))
        self._hyper = self._hyper_mean.clone()
        self._momentum, self._power, self.steps = torch.zeros(width + 3), torch.zeros(width + 3), 0

    def fit(self, points: Array, values: Array, steps: int) -> None:
        """Go on from the last fit, so that a few steps are enough after one more trial."""
        self._floor = float(values.min())
        self._unit = float(np.median(values - self._floor) or np.ptp(values) or 1.0)
        self._points = torch.as_tensor(points)
        excess = np.minimum(values - self._floor, _MAX_EXCESS * self._unit) / self._unit
        self._excess = torch.as_tensor(excess)
        for _ in range(steps):
            hyper = self._hyper.clone().requires_grad_()
            with torch.enable_grad():
                (slope,) = torch.autograd.grad(self._solve(hyper), hyper)
            with torch.no_grad():
                self._step(slope)
        with torch.no_grad():
            self._solve(self._hyper)

    def suppose(self, points: Array) -> None:
        """Until the next fit, act as if these points had given what is predicted for them."""
        with torch.no_grad():
            more = self._forward(torch.as_tensor(points), self._hyper)
            inputs, *per_member = zip(self._seen, more, strict=True)
            self._seen = _Pass(torch.cat(inputs), *(torch.cat(pair, dim=1) for pair in per_member))
            self._dual = torch.nn.functional.pad(self._dual, (0, 0, 0, len(points)))
            self._factor = self._factorise(self._seen, self._hyper)

    @property
    def noise(self) -> float:
        return float(self._hyper[_NOISE].exp())

    @property
    def noisy(self) -> bool:
        return self.noise > _QUIET

    def predict(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The mean, and its deviation: Laplace's variance plus the spread of the members."""
        new = self._forward(points, self._hyper)
        kernel = new.kernel(self._seen)
        means = new.at_prior + (kernel @ self._dual)[..., 0]
        prior = (
            new.by_output.square().sum(-1)
            + new.by_hidden.square().sum(-1) * new.inputs.square().sum(-1)
            + 1
        )
        explained = (
            torch.linalg.solve_triangular(self._factor, kernel.mT, upper=False).square().sum(1)
        )
        return means.mean(0), (
            (prior - explained).mean(0).clamp_min(1e-12) + means.var(0, correction=0)
        ).sqrt()

    def estimate(self, points: Array) -> tuple[Array, Array, Array]:
        """The prediction, between its values two deviations below and above."""
        with torch.no_grad():
            mean, deviation = self.predict(torch.as_tensor(points))
        return (
            self.unwarp(mean - 2 * deviation),
            self.unwarp(mean),
            self.unwarp(mean + 2 * deviation),
        )

    def left_out(self) -> Array:
        """The prediction for each trial from all the others."""
        precision = torch.cholesky_inverse(self._factor).diagonal(dim1=1, dim2=2)
        return self.unwarp(self.targets - (self._dual[..., 0] / precision).mean(0))

    def denoised(self, repeats: list[tuple[int, int]]) -> Tensor:
        """Each trial's value without its noise.

        What the networks cannot fit looks like noise to them. Pairs of trials at one point tell
        the two apart: if they agree, the observed values are trusted.
        """
        with torch.no_grad():
            mean = self.predict(self._points)[0]
        gaps = [
            float(self.targets[first] - self.targets[second]) ** 2 / 2 for first, second in repeats
        ]
        noise_share = (
            min(1.0, 4 * float(np.mean(gaps)) / self.noise**2) if gaps else float(self.noisy)
        )
        return self.targets + noise_share * (mean - self.targets)

    def unwarp(self, standardised: Tensor) -> Array:
        bend = _bend(self._hyper)
        warped = (standardised * self._spread + self._centre) * bend
        return self._floor + self._unit * (torch.expm1(warped.clamp_max(300)) / bend).numpy()

    def _forward(self, points: Tensor, hyper: Tensor) -> _Pass:
        inputs = torch.nn.functional.pad(points * hyper[:_AMPLITUDE].exp(), (0, 1), value=1.0)
        # f = gain v . cos(sums), so df/dv = gain cos(sums) and df/dsums = -gain v sin(sums).
        sums, start = inputs @ self._hidden, inputs @ self._hidden_prior
        gain = hyper[_AMPLITUDE].exp() * math.sqrt(2 / _UNITS)
        by_output, by_sum = gain * sums.cos(), sums.sin() * (-gain * self._output)
        # at_prior = f(w) + J (w_prior - w) - f(w_prior)
        at_prior = (
            (by_output - gain * start.cos()) * self._output_prior - by_sum * (sums - start)
        ).sum(-1)
        return _Pass(inputs, by_output, _HIDDEN_FREEDOM * by_sum, at_prior)

    def _factorise(self, seen: _Pass, hyper: Tensor) -> Tensor:
        noise = (2 * hyper[_NOISE]).exp() + 1e-8
        return torch.linalg.cholesky(
            seen.kernel(seen) + noise * torch.eye(len(seen.inputs), dtype=hyper.dtype)
        )

    def _solve(self, hyper: Tensor) -> Tensor:
        """Solve the linearised fit, and return its negative log evidence.

        Per member, with J the Jacobian (points, weights) and r the residual of `at_prior`:
        K = J J' + noise^2 I, dual = K^-1 r, and -log evidence = r' dual / 2 + log det K / 2.
        """
        # The warp squeezes poor results, so that a few of them cannot flatten the good region.
        logs = torch.log1p(_bend(hyper) * self._excess)
        warped = logs / _bend(hyper)
        self._centre, self._spread = warped.mean(), (warped.var(correction=0) + 1e-24).sqrt()
        self.targets = (warped - self._centre) / self._spread
        self._seen = self._forward(self._points, hyper)
        self._factor = self._factorise(self._seen, hyper)
        residual = (self.targets - self._seen.at_prior)[..., None]
        self._dual = torch.cholesky_solve(residual, self._factor)
        misfit = (residual * self._dual).sum() / 2 + self._factor.diagonal(
            dim1=1, dim2=2
        ).log().sum()
        stretch = logs.sum() + len(logs) * self._spread.log()  # the warp's Jacobian
        return (
            misfit / _MEMBERS
            + stretch
            + ((hyper - self._hyper_mean) / self._hyper_deviation).square().sum() / 2
        )

    def _step(self, slope: Tensor) -> None:
        # Adam, written out because torch.optim takes 1.5 s to import its compiler.
        self.steps += 1
        self._momentum = 0.6 * self._momentum + 0.4 * slope
        self._power = 0.9 * self._power + 0.1 * slope.square()
        self._hyper -= (
            self._rates * self._momentum / ((self._power / (1 - 0.9**self.steps)).sqrt() + 0.3)
        )
        seen, dual = self._seen, self._dual
        self._output.lerp_(self._output_prior + dual.mT @ seen.by_output, _STEP)
        self._hidden.lerp_(
            self._hidden_prior + _HIDDEN_FREEDOM * seen.inputs.T @ (dual * seen.by_hidden), _STEP
        )


def _bend(hyper: Tensor) -> Tensor:
    return torch.nn.functional.softplus(2 * hyper[_WARP])


def fitted_ensemble(points: Array, values: Array, seed: int) -> Ensemble:
    ensemble = Ensemble(points.shape[1], np.random.default_rng(seed))
    with one_thread():
        ensemble.fit(points, values, steps=60)
    return ensemble
