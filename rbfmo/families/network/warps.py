"""The monotone warps that are open to a column, and the one that a search starts from."""

import numpy as np

from rbfmo.arrays import Array
from rbfmo.learning.features import Warp

_FEWEST_VALUES = 5  # a unit can place fewer on its own
_RUNG = 4.0  # between the widths of neighbouring warps
_MAX_RUNGS = 6
_LOG_RANGE = 3.0  # below this ratio of the ends, a log is nearly straight
_LOG = 1e-8  # asinh(x / b) is log(x) and a constant, to rounding, where b is this share of x
_LOPSIDED = 1.5  # a skewness at which most rows crowd into one end


def warp_options(cells: Array) -> list[Warp]:
    """A log, and warps that stretch the low end, the high end or the middle."""
    known = cells[~np.isnan(cells)]
    if len(np.unique(known)) < _FEWEST_VALUES:
        return []
    low, median, high = np.quantile(known, [0, 0.5, 1]).tolist()
    options = [(0.0, _LOG * low)] if 0 < _LOG_RANGE * _LOG * low < _LOG * high else []
    for anchor in dict.fromkeys((low, high, median)):
        distances = np.abs(known[known != anchor] - anchor)
        # From nearly straight, to a width that only a tenth of the rows lie within.
        widest, narrowest = distances.max() / _RUNG, np.quantile(distances, 0.1)
        narrowest = np.median(distances) if low < anchor < high else narrowest
        rungs = min(round(np.log(_RUNG * widest / narrowest) / np.log(_RUNG)), _MAX_RUNGS)
        widths = np.geomspace(widest, min(narrowest, widest), max(rungs, 1))
        options += [(anchor, float(f"{width:.2g}")) for width in widths]
    return list(dict.fromkeys(options))


def evening_warp(cells: Array, options: list[Warp]) -> Warp | None:
    """For a lopsided column, the mildest warp that is about as good as any at evening it out."""
    known = cells[~np.isnan(cells)]
    if not options or _skewness(known) < _LOPSIDED:
        return None
    skews = [_skewness(np.arcsinh((known - anchor) / width)) for anchor, width in options]
    return next(w for w, skew in zip(options, skews, strict=True) if skew <= min(skews) + 0.4)


def is_log(warp: Warp, least: float) -> bool:
    return warp[0] == 0 and warp[1] < 1e3 * _LOG * least


def warp_text(warp: Warp, least: float, name: str = "x") -> str:
    anchor, width = warp
    if is_log(warp, least):
        return f"log({name})"
    moved = f"({name} {'+' if anchor < 0 else '-'} {abs(anchor):.12g})" if anchor else name
    return f"asinh({moved} / {width:g})"


def _skewness(values: Array) -> float:
    return float(abs(np.mean(((values - values.mean()) / (values.std() or 1.0)) ** 3)))
