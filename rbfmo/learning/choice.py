"""Which model to recommend. docs/validation.md states the rule."""

from collections.abc import Sequence

import numpy as np

from rbfmo.arrays import Array
from rbfmo.learning.candidates import Candidate
from rbfmo.learning.validation import HeldOut

# Neighbouring sizes differ by less than their noise, so each borrows from those within about this
# step in log size, unless their errors are clearly different: this many standard errors apart.
_BANDWIDTH, _CLEARLY = 0.35, 1.5
_TOLERANCE = 0.25  # standard errors that a smaller model may lose; a whole one costs too much
# Standard errors by which a model must beat the constant. One that has fitted noise pays for it on
# a number, but classes no worse than the constant does, and so leads by chance more often.
_SIGNIFICANCE = {"numbers": 1.8, "classes": 2.3}
# Rows per parameter: with fewer than the first a model must be that much better, and with fewer
# than the second it is never chosen. Its errors in so few rows are too erratic to trust.
_AMPLE_ROWS, _FEWEST_ROWS = 5, 2
_ROUNDING = 1e-14  # of the constant's loss


def choose(
    held: HeldOut, candidates: Sequence[Candidate], predictions: Array, rows: int
) -> tuple[int, list[float]]:
    """Return the recommended candidate's position, and each one's selection error.

    `predictions` is (candidates, held-out rows), and `rows` is how many the models were fitted to.
    """
    losses = held.losses(predictions)
    losses -= (floor := losses.min(initial=0.0))  # costs may be negative
    means = np.array([held.rows.mean(row) for row in losses])
    noise = np.array([held.standard_error(row) for row in losses])
    means = np.maximum(means, np.array([*map(Candidate.least_loss, candidates, noise)]) - floor)
    sizes = np.array([candidate.size for candidate in candidates])
    searched = np.array([not candidate.is_baseline for candidate in candidates])
    # A baseline's form is fixed and its weights are shrunk, so its held-out error can be trusted.
    rows_each = rows / np.maximum([c.parameters for c in candidates], 1)
    rows_each[~searched] = np.inf
    selection = means.copy()
    selection[searched] = _smoothed(means[searched], noise[searched], sizes[searched])
    selection *= np.maximum(_AMPLE_ROWS / rows_each, 1) ** 2
    estimates = np.array([candidate.estimate for candidate in candidates], float) - floor
    selection = np.where(np.isnan(estimates), selection, (selection + estimates) / 2)
    supported = rows_each >= min(_FEWEST_ROWS, rows_each.max())
    rounding = _ROUNDING * means[np.argmin(sizes)]
    best = int(np.argmin(np.where(supported, selection, np.inf)))

    def as_good(other: int) -> bool:
        # The paired error is usually the smaller, but one wild prediction would make it huge.
        margin = min(held.standard_error(losses[other] - losses[best]), noise[best], noise[other])
        if selection[other] <= selection[best] + _TOLERANCE * margin + rounding:
            return True
        # With more parameters than rows, a lead by chance is likelier.
        needed = _SIGNIFICANCE[held.task.kind] * np.sqrt(max(candidates[best].parameters / rows, 1))
        return candidates[other].is_constant and not _leads(
            held, losses[best], losses[other], needed
        )

    by_size = np.argsort(sizes, kind="stable").tolist()
    chosen = next(n for n in by_size if n == best or (supported[n] and as_good(n)))
    return chosen, [held.task.error(loss) for loss in (selection + floor).tolist()]


def _leads(held: HeldOut, own: Array, other: Array, standard_errors: float) -> bool:
    """A paired test of two models' losses, or of their roots, which a few rows cannot dominate."""
    gains = (other - own, np.sqrt(other) - np.sqrt(own))
    return any(held.rows.mean(g) > standard_errors * held.standard_error(g) for g in gains)


def _smoothed(means: Array, noise: Array, sizes: Array) -> Array:
    """A bilateral filter over the sizes."""
    steps = np.subtract.outer(np.log1p(sizes), np.log1p(sizes)) / _BANDWIDTH
    gaps = np.subtract.outer(means, means) / (_CLEARLY * np.minimum.outer(noise, noise) + 1e-100)
    weights = np.exp(-(steps**2 + np.clip(gaps, -1e3, 1e3) ** 2) / 2)
    return weights @ means / weights.sum(axis=1)
