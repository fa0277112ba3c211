"""An ensemble of wide MLPs that knows how unsure it is.

Each member is `sum_j v_j cos(u_j . (s x) + b_j)`, less its own random starting function, with its
weights pulled towards their starting draw. Training is by Gauss-Newton steps, solved among the
observations, which are fewer than the weights. The same linearisation (Laplace's) gives the
variance of a prediction, and the evidence. Autograd climbs the evidence for the input scales `s`,
the amplitude, the noise and a warp of the results, so there is nothing to choose by hand.

Several outputs each get an ensemble of their own, along the leading axis `...` of every tensor.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from surrogate.descent import one_thread
from surrogate.space import Array
from surrogate.warp import Warp

_MEMBERS, _UNITS = 3, 64
_TAILS = 5  # slopes are Student-t with these degrees of freedom, so that some units are sharp
_HIDDEN_FREEDOM = 0.5  # the prior deviation of a hidden weight from its draw; an output's is 1
_STEP = 0.3  # of a full Gauss-Newton step
_QUIET = 1e-3  # a noise level, as a share of the results' deviation, that counts as none
# Places in `_hyper`, after the input scales. All are logarithms.
_LINEAR, _SQUARE, _AMPLITUDE, _NOISE, _WARP = range(-5, 0)


class Prior(NamedTuple):
    """What is expected before any result."""

    scale_deviation: float
    noise: float
    warp: float
    trend: bool  # whether each input and its square also reach the output directly
    either_side: bool  # see `Warp`, as for the next
    least_excess: float


# A minimum needs only the good region to be right, and the results may well be noisy.
FOR_A_MINIMUM = Prior(0.8, -3, 0, trend=False, either_side=False, least_excess=0)
# A front runs through the whole range of its outputs. Without the trend, inputs whose effect is
# small beside that range are taken for idle, though they decide the distance to the front.
FOR_A_FRONT = Prior(1.5, -6, -1, trend=True, either_side=True, least_excess=0.2)


class _Pass(NamedTuple):
    inputs: Tensor  # (..., 1, points, inputs + 1)
    direct: Tensor  # (..., 1, points, terms): the derivative by the bias and the trend's weights
    by_output: Tensor  # (..., members, points, units): the same by each output weight
    by_hidden: Tensor  # and by each unit's input sum
    at_prior: Tensor  # (..., members, points, 1): the linearised network, at its starting weights

    def kernel(self, other: "_Pass") -> Tensor:
        """The product of two Jacobians, without forming them."""
        hidden = (self.by_hidden @ other.by_hidden.mT) * (self.inputs @ other.inputs.mT)
        return self.by_output @ other.by_output.mT + hidden + self.direct @ other.direct.mT


class Ensemble:
    """`predict` and `targets` are warped and standardised; `estimate` is in the results' units."""

    _seen: _Pass
    _dual: Tensor

    def __init__(
        self,
        width: int,
        rng: np.random.Generator,
        outputs: tuple[int, ...] = (),
        prior: Prior = FOR_A_MINIMUM,
    ) -> None:
        self._prior = prior
        shape = (_MEMBERS, 1, _UNITS)
        slopes = rng.normal(size=(_MEMBERS, width, _UNITS)) / np.sqrt(
            rng.chisquare(_TAILS, shape) / _TAILS
        )
        self._hidden_prior = torch.as_tensor(
            np.concatenate([slopes, rng.uniform(0, 2 * np.pi, shape)], 1)
        )
        self._output_prior = torch.as_tensor(rng.normal(size=shape))
        # Normal priors, as mean and deviation, and the lengths of their steps. A unit starts with
        # about one wave across the space, however many inputs it has. The noise's prior is the
        # widest, and its steps the longest, because it ranges from rounding to most of the spread.
        rows = [(math.log(2.5 / math.sqrt(width)), prior.scale_deviation, 0.15)] * width
        rows += [(-1.5, 1.5, 0.25)] * 2 + [(0, 1, 0.15), (prior.noise, 3, 0.4)]
        rows += [(prior.warp, 1.5, 0.15)]
        self._hyper_mean, self._hyper_deviation, self._rates = torch.as_tensor(np.array(rows).T)
        self._hidden, self._output, self._hyper = (
            start.expand(*outputs, *start.shape).clone()
            for start in (self._hidden_prior, self._output_prior, self._hyper_mean)
        )
        self._momentum = self._power = torch.zeros_like(self._hyper)
        self.steps = 0

    def fit(self, points: Array, values: Array, steps: int) -> None:
        """Go on from the last fit, so that a few steps are enough after one more trial.

        `values` is (..., points).
        """
        self.warp = Warp(values, either_side=self._prior.either_side)
        self._points = torch.as_tensor(points)
        for _ in range(steps):
            hyper = self._hyper.clone().requires_grad_()
            with torch.enable_grad():
                (slope,) = torch.autograd.grad(self._solve(hyper).sum(), hyper)
            with torch.no_grad():
                self._step(slope)
        with torch.no_grad():
            self._solve(self._hyper)

    def try_sharper(self, rng: np.random.Generator) -> None:
        """Ripples in an input look like noise to a smooth model, and no small step leads from
        one reading to the other. So leap: a shorter wave and less noise, if the evidence rises.
        A fit must follow."""
        leap = self._hyper.clone()
        scales = self._hyper[..., :_LINEAR]
        chosen = (scales + torch.as_tensor(rng.gumbel(0, 0.5, scales.shape))).argmax(-1, True)
        leap.scatter_add_(-1, chosen, torch.as_tensor(rng.uniform(0.5, 1.5, chosen.shape)))
        leap[..., _NOISE] -= rng.uniform(0, 2)
        better = self._solve(leap) < self._solve(self._hyper)
        self._hyper = torch.where(better[..., None], leap, self._hyper)

    def suppose(self, points: Array) -> None:
        """Until the next fit, act as if these points had given what is predicted for them."""
        with torch.no_grad():
            more = self._forward(torch.as_tensor(points), self._hyper)
            self._seen = _Pass(*(torch.cat(two, -2) for two in zip(self._seen, more, strict=True)))
            self._dual = torch.nn.functional.pad(self._dual, (0, 0, 0, len(points)))
            self._factor = self._factorise(self._seen, self._hyper)

    @property
    def noise(self) -> float:
        """Of a single output."""
        return float(self._hyper[_NOISE].exp())

    @property
    def noisy(self) -> bool:
        return self.noise > _QUIET

    def predict(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """The mean, and its deviation: Laplace's variance plus the spread of the members."""
        new = self._forward(points, self._hyper)
        kernel = new.kernel(self._seen)
        means = (new.at_prior + kernel @ self._dual)[..., 0]
        prior = (
            new.by_output.square().sum(-1)
            + new.by_hidden.square().sum(-1) * new.inputs.square().sum(-1)
            + new.direct.square().sum(-1)
        )
        explained = torch.linalg.solve_triangular(self._factor, kernel.mT, upper=False)
        variance = (prior - explained.square().sum(-2)).mean(-2).clamp_min(1e-12)
        return means.mean(-2), (variance + means.var(-2, correction=0)).sqrt()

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
        return self.unwarp(self.targets - self.misses())

    def misses(self) -> Tensor:
        """By how much each target exceeds its prediction from all the others."""
        precision = torch.cholesky_inverse(self._factor).diagonal(dim1=-2, dim2=-1)
        return (self._dual[..., 0] / precision).mean(-2)

    def denoised(self, repeats: list[tuple[int, int]]) -> Tensor:
        """Each trial's value of a single output, without its noise.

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
        return self.warp.inverse(standardised).numpy()

    def _forward(self, points: Tensor, hyper: Tensor) -> _Pass:
        sizes = hyper.exp()[..., None, None, :]
        inputs = torch.nn.functional.pad(points * sizes[..., :_LINEAR], (0, 1), value=1.0)
        direct = inputs[..., -1:]
        if self._prior.trend:
            linear, square = sizes[..., _LINEAR, None], sizes[..., _SQUARE, None]
            direct = torch.cat([direct, linear * points, square * (points.square() - 0.5)], -1)
        # f = gain v . cos(sums), so df/dv = gain cos(sums) and df/dsums = -gain v sin(sums).
        sums, start = inputs @ self._hidden, inputs @ self._hidden_prior
        gain = sizes[..., _AMPLITUDE, None] * math.sqrt(2 / _UNITS)
        by_output, by_sum = gain * sums.cos(), sums.sin() * (-gain * self._output)
        # at_prior = f(w) + J (w_prior - w) - f(w_prior)
        at_prior = (by_output - gain * start.cos()) * self._output_prior - by_sum * (sums - start)
        return _Pass(
            inputs, direct, by_output, _HIDDEN_FREEDOM * by_sum, at_prior.sum(-1, keepdim=True)
        )

    def _factorise(self, seen: _Pass, hyper: Tensor) -> Tensor:
        kernel = seen.kernel(seen)
        rounding = (1e-12 * kernel.detach().amax((-2, -1), keepdim=True)).clamp_min(1e-8)
        noise = (2 * hyper[..., _NOISE, None, None, None]).exp() + rounding
        return torch.linalg.cholesky(
            kernel + noise * torch.eye(kernel.shape[-1], dtype=hyper.dtype)
        )

    def _solve(self, hyper: Tensor) -> Tensor:
        """Solve the linearised fit, and return its negative log evidence.

        Per member, with J the Jacobian (points, weights) and r the residual of `at_prior`:
        K = J J' + noise^2 I, dual = K^-1 r, and -log evidence = r' dual / 2 + log det K / 2.
        """
        bend = torch.nn.functional.softplus(2 * hyper[..., _WARP, None])
        self.targets, stretch = self.warp.set_bend(bend, self._prior.least_excess)
        self._seen = self._forward(self._points, hyper)
        self._factor = self._factorise(self._seen, hyper)
        residual = self.targets[..., None, :, None] - self._seen.at_prior
        self._dual = torch.cholesky_solve(residual, self._factor)
        misfit = (residual * self._dual)[..., 0] / 2 + self._factor.diagonal(0, -2, -1).log()
        surprise = ((hyper - self._hyper_mean) / self._hyper_deviation).square().sum(-1) / 2
        return misfit.sum(-1).mean(-1) + stretch + surprise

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
            self._hidden_prior + _HIDDEN_FREEDOM * seen.inputs.mT @ (dual * seen.by_hidden), _STEP
        )


def fitted_ensemble(points: Array, values: Array, seed: int) -> Ensemble:
    """`values` is (points,), or (points, outputs)."""
    prior = FOR_A_MINIMUM if values.ndim == 1 else FOR_A_FRONT
    ensemble = Ensemble(points.shape[1], np.random.default_rng(seed), values.shape[1:], prior)
    with one_thread():
        ensemble.fit(points, values.T, steps=60 if values.ndim == 1 else 25)
    return ensemble
