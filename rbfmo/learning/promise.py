"""The error to expect on new rows, and how sure that figure is."""

from dataclasses import dataclass, field

from rbfmo.learning.intervals import Intervals


@dataclass(frozen=True)
class Promise:
    """In the target's own units: an RMSE, or a mean cost per row."""

    error: float
    low: float
    high: float
    intervals: Intervals | None = field(default=None, repr=False)  # for a number
