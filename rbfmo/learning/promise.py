"""The error to expect on new rows, and how sure that figure is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Promise:
    """In the target's own units: an RMSE, or a mean cost per row."""

    error: float
    low: float
    high: float
    # For a number: the target less the prediction, at 2.5%, 5%, ..., 97.5% of the held-out rows.
    residuals: tuple[float, ...] = ()
