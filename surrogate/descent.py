"""Bounded descent by autograd, from many starts at once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from surrogate.space import Array

Surface = Callable[[Tensor], Tensor]  # (points, coordinates) to (points,)


def gradient(surface: Surface, points: Tensor) -> tuple[Tensor, Tensor]:
    points = points.detach().requires_grad_()
    with torch.enable_grad():
        heights = surface(points)
        (slopes,) = torch.autograd.grad(heights.sum(), points)
    return heights.detach(), slopes


def descend(
    surface: Surface, starts: Array, low: Array, high: Array, steps: int, first_step: float
) -> Array:
    """Step against the gradient, within the bounds. Each start has its own step length, which
    grows after a step that gains and shrinks after one that does not."""
    points, lower, upper = (torch.as_tensor(array) for array in (starts, low, high))
    heights, slopes = gradient(surface, points)
    lengths = torch.full((len(points), 1), first_step, dtype=points.dtype)
    for _ in range(steps):
        blocked = ((points <= lower) & (slopes > 0)) | ((points >= upper) & (slopes < 0))
        direction = torch.nn.functional.normalize(
            slopes.masked_fill(blocked, 0).nan_to_num(), eps=1e-300
        )
        trial = torch.clamp(points - lengths * direction, lower, upper)
        trial_heights, trial_slopes = gradient(surface, trial)
        better = trial_heights < heights
        heights = torch.where(better, trial_heights, heights)
        points = torch.where(better[:, None], trial, points)
        slopes = torch.where(better[:, None], trial_slopes, slopes)
        lengths = lengths * torch.where(better[:, None], 1.3, 0.3)
    return points.numpy()


@contextmanager
def one_thread() -> Iterator[None]:
    """The tensors are small, and the objective may be using the other cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
