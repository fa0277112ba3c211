"""Wild values: typing slips, and codes such as -999. A real heavy tail has none."""

import numpy as np

from rbfmo.arrays import Array

_CODES = [sign * (10**digits - 1.0) for digits in range(2, 10) for sign in (1, -1)]
_CODES += [sign * nines for nines in (99.9, 99.99, 999.9, 999.99, 9999.9) for sign in (1, -1)]
_MAX_LONE = 3  # more cells than this on one side are a cluster, which is taken to be real
_TAIL = 20  # values that show how heavy the tail is
# A wild value is this many times as far from the median as any other, and a tail like the
# column's gives such a leap with at most this probability. A code needs less evidence.
_LEAP, _CHANCE = 4.0, 1e-4
_CODE_LEAP, _CODE_CHANCE = 2.0, 0.05


def wild_values(cells: Array) -> tuple[float, ...]:
    known = np.sort(cells[~np.isnan(cells)])
    found: list[float] = []
    while wild := _wild_at_top(known) or [-value for value in _wild_at_top(-known[::-1])]:
        found += wild
        known = known[~np.isin(known, wild)]
    return tuple(sorted(found))


def _wild_at_top(ordered: Array) -> list[float]:
    if not len(ordered):
        return []
    rest = ordered[ordered < (top := float(ordered[-1]))]
    is_code = top in _CODES and 2 * len(rest) > len(ordered) and rest[0] < rest[-1]
    # -999 is a code among numbers that are never negative, however large they are.
    if is_code and (rest[-1] <= 0 < top or _leaps(top, rest, _CODE_LEAP, _CODE_CHANCE)):
        return [top]
    for count in range(1, min(_MAX_LONE, 1 + len(ordered) // 30) + 1):
        if len(ordered) > count and _leaps(ordered[-count], ordered[:-count], _LEAP, _CHANCE):
            return np.unique(ordered[-count:]).tolist()
    return []


def _leaps(value: float, rest: Array, least: float, chance: float) -> bool:
    """Test the step from `rest` up to `value` against a Pareto tail."""
    distances = tail(rest, min(_TAIL, len(rest) // 2))
    if len(distances) < 2 or (leap := (value - np.median(rest)) / distances[0]) < least:
        return False
    k = len(distances) - 1
    # Ties would make the tail look lighter than a few distinct values can show.
    index = max(tail_index(distances), 1 / len(np.unique(rest)))
    # log(leap) / index follows Fisher's F with 2 and 2k degrees of freedom.
    return bool((1 + np.log(leap) / (k * index)) ** -k < chance)


def tail(values: Array, count: int) -> Array:
    """The `count` largest distances from the median on either side, and then the next one."""
    distances = np.abs(values - np.median(values))
    return np.sort(distances[distances > 0])[::-1][: count + 1]


def tail_index(distances: Array) -> float:
    """Hill's estimator. Normal data has about 0.2, and from 0.5 on the variance is infinite."""
    return float(np.log(distances[:-1] / distances[-1]).mean()) if len(distances) > 1 else 0.0
