"""A curve as a few stretches, each of which rises, falls or jumps."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rbfmo.arrays import Array

_NOTABLE = 0.12  # of the span: a lesser change is a wiggle
_FLAT_END = 0.04  # of a stretch's change, which may be left out at either end
# A jump makes this share of the curve's height within this share of its width. To either side the
# curve is far less steep.
_JUMP, _NARROW, _BESIDE = 0.3, 0.15, 0.35


class Stretch(NamedTuple):
    start: float
    end: float  # for a jump, the same as `start`
    change: float


def stretches(points: Array, heights: Array, quantiles: Array, span: float) -> list[Stretch]:
    """`span` is the change beside which others are judged."""
    # Half by value and half by rank, so that a skewed input's crowded end has room.
    ranks = np.interp(points, quantiles, np.linspace(0, 1, len(quantiles)))
    places = (ranks + (points - points[0]) / np.ptp(points)) / 2
    own = float(np.ptp(heights))
    least = _NOTABLE * max(span, own)
    return _split(points, heights, places, least, max(_JUMP * own, least)) if own else []


def _split(
    points: Array, heights: Array, places: Array, least: float, least_jump: float
) -> list[Stretch]:
    if not (jump := _steepest(heights, places, least_jump)):
        return _runs(points, heights, least)
    first, last = jump
    change, during = heights[last] - heights[first], slice(first, last + 1)
    progress = np.maximum.accumulate((heights[during] - heights[first]) / change)
    middle = float(np.interp(0.5, progress, points[during]))
    before, after = slice(first + 1), slice(last, None)
    return [
        *_split(points[before], heights[before], places[before], least, least_jump),
        Stretch(middle, middle, float(change)),
        *_split(points[after], heights[after], places[after], least, least_jump),
    ]


def _steepest(heights: Array, places: Array, least: float) -> tuple[int, int] | None:
    """The first and the last point of the largest jump."""
    firsts = np.arange(len(places) - 1)
    lasts = np.maximum(np.searchsorted(places, places[:-1] + _NARROW) - 1, firsts + 1)
    if not len(changes := heights[lasts] - heights[firsts]):
        return None
    # Of the stretches that change about as much, the one in the middle.
    best = np.flatnonzero(changes / (changes[np.argmax(np.abs(changes))] or 1) > 0.999)
    first = int(best[len(best) // 2]) if len(best) else 0
    last, change = int(lasts[first]), changes[first]
    if (
        abs(change) < least
        or min(places[first] - places[0], places[-1] - places[last]) < _NARROW / 4
    ):
        return None
    width = places[last] - places[first]
    outer = np.interp([places[first] - width, places[last] + width], places, heights)
    beside = np.array([heights[first] - outer[0], outer[1] - heights[last]]) / change
    return (first, last) if beside.max() < _BESIDE else None


def _runs(points: Array, heights: Array, least: float) -> list[Stretch]:
    """From turn to turn."""
    turns, low, high, rising = [], 0, 0, None
    for n, height in enumerate(heights):
        low, high = n if height < heights[low] else low, n if height > heights[high] else high
        if rising is not True and height - heights[low] >= least:
            turns.append(low)
            rising, high = True, n
        elif rising is not False and heights[high] - height >= least:
            turns.append(high)
            rising, low = False, n
    found = []
    for first, last in pairwise([*turns, high if rising else low]):
        change = heights[last] - heights[first]
        progress = (heights[first : last + 1] - heights[first]) / change
        start = first + np.flatnonzero(progress <= _FLAT_END)[-1]
        end = first + np.flatnonzero(progress >= 1 - _FLAT_END)[0]
        ends = (first, last) if abs(end - start) > 0.8 * (last - first) else sorted((start, end))
        found.append(Stretch(points[ends[0]], points[ends[1]], float(change)))
    return found
