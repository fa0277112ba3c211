"""Which model to recommend. docs/validation.md states the rule."""

from collections.abc import Sequence

import numpy as np

from rbfmo.arrays import Array
from rbfmo.learning.candidates import Candidate, least_loss
from rbfmo.learning.validation import HeldOut

# A taught model is better than the folds' models that stand for it, by a share of their gap between
# held-out and training loss. It meets a baseline with the first share, its like with the second.
_SURE, _LIKELY = 0.2, 0.5
# Neighbouring sizes differ by less than their noise, so each borrows from those within about this
# step in log size, unless their errors are clearly different: this many standard errors apart.
_BANDWIDTH, _CLEARLY = 0.35, 1.5
# What a smaller model may lose: standard errors, of which a whole one costs too much; or, since the
# credit favours size, this share of a taught model's error.
_TOLERANCE, _NEGLIGIBLE = 0.25, 0.015
# Standard errors by which a model must beat the constant. One that has fitted noise pays for it on
# a number, but classes no worse than the constant does, and so leads by chance more often.
_SIGNIFICANCE = {"numbers": 1.8, "classes": 2.3}
# Rows per parameter: with fewer than the first a model must be that much better, and with fewer
# than the second it is never chosen. Its errors in so few rows are too erratic to trust.
_AMPLE_ROWS, _FEWEST_ROWS = 4, 2
_ROUNDING = 1e-14  # of the constant's loss


def choose(
    held: HeldOut,
    candidates: Sequence[Candidate],
    losses: Array,
    rows: int,
    *,
    signal: bool = False,
) -> tuple[int, list[float]]:
    """Return the recommended candidate's position, and each one's selection error.

    `losses` is (candidates, held-out rows), and `rows` is how many the models were fitted to.
    `signal` says that the inputs are known to matter, so that any lead on the constant will do.
    """
    chosen, selection = _choose(held, candidates, losses, rows, _SURE, doubt=0 if signal else 1)
    if candidates[chosen].taught:
        searched = [n for n, candidate in enumerate(candidates) if not candidate.is_baseline]
        own = [candidates[n] for n in searched]
        place, selection[searched] = _choose(held, own, losses[searched], rows, _LIKELY, doubt=None)
        chosen = searched[place]
    return chosen, selection.tolist()


def _choose(
    held: HeldOut,
    candidates: Sequence[Candidate],
    losses: Array,
    rows: int,
    credit: float,
    *,
    doubt: float | None,
) -> tuple[int, Array]:
    losses = losses - (floor := losses.min(initial=0.0))  # costs may be negative
    means = np.array([held.rows.mean(row) for row in losses])
    noise = np.array([held.standard_error(row) for row in losses])
    trained = np.array([candidate.train_loss for candidate in candidates])
    means -= credit * np.maximum(means + floor - trained, 0) * [c.taught for c in candidates]
    means = np.maximum(means, np.array([*map(least_loss, trained, noise)]) - floor)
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
    error = held.task.error

    def as_good(other: int) -> bool:
        # The paired error is usually the smaller, but one wild prediction would make it huge.
        margin = min(held.standard_error(losses[other] - losses[best]), noise[best], noise[other])
        if selection[other] <= selection[best] + _TOLERANCE * margin + rounding:
            return True
        close = error(selection[other]) <= (1 + _NEGLIGIBLE) * error(selection[best])
        if close and candidates[best].taught:
            return True
        if doubt is None or not candidates[other].is_constant:
            return False
        # With more parameters than rows, a lead by chance is likelier.
        caution = doubt * np.sqrt(max(candidates[best].parameters / rows, 1))
        return not leads(held, losses[best], losses[other], caution)

    by_size = np.argsort(sizes, kind="stable").tolist()
    chosen = next(n for n in by_size if n == best or (supported[n] and as_good(n)))
    return chosen, np.array([error(loss) for loss in (selection + floor).tolist()])


def leads(held: HeldOut, own: Array, other: Array, caution: float = 1.0) -> bool:
    """A paired test of two models' losses, or of their roots, which a few rows cannot dominate.

    The roots of log losses would reward a model for being sure.
    """
    gains, needed = [other - own], caution * _SIGNIFICANCE[held.task.kind]
    if held.task.kind == "numbers":
        gains.append(np.sqrt(other) - np.sqrt(own))
    return any(held.rows.mean(g) > needed * held.standard_error(g) for g in gains)


def _smoothed(means: Array, noise: Array, sizes: Array) -> Array:
    """A bilateral filter over the sizes."""
    steps = np.subtract.outer(np.log1p(sizes), np.log1p(sizes)) / _BANDWIDTH
    gaps = np.subtract.outer(means, means) / (_CLEARLY * np.minimum.outer(noise, noise) + 1e-100)
    weights = np.exp(-(steps**2 + np.clip(gaps, -1e3, 1e3) ** 2) / 2)
    return weights @ means / weights.sum(axis=1)
