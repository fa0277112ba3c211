"""Each input's curve, and how the curve of one input depends on another."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.columns import Column
from rbfmo.learning.explaining.subject import Subject
from rbfmo.learning.importance import joint_shares, total_effects
from rbfmo.learning.profile import Marginal

_ROWS, _FEWEST_ROWS, _CELLS = 1_000, 50, 10_000_000  # that importance is measured on
_EVEN_POINTS = 60  # of a curve, beside the quantiles
_MOST_LEVELS = 5  # numbers with no more values are shown as categories are
_ALL_SHOWN = 4  # levels of the other input in an interaction; of more, the two most unlike
_PAIRED = 10  # of the most important inputs
_MOST_PAIRS, _LEAST_SHARE = 4, 0.005
_CONDITIONS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])


@dataclass(frozen=True, eq=False)
class Curve:
    column: Column
    marginal: Marginal
    points: Array
    heights: Array  # (points, outputs that are shown): the mean prediction

    @property
    def has_levels(self) -> bool:
        return self.column.kind == "text" or len(self.marginal.values) <= _MOST_LEVELS


@dataclass(frozen=True, eq=False)
class Effect:
    subject: Subject
    marginal: Marginal
    size: float  # the deviation of the prediction that is due to this input

    @cached_property
    def curve(self) -> Curve:
        """On demand, since a wide model's report shows only a few."""
        return _curve(self.subject, self.marginal, {})

    @property
    def when_blank(self) -> Array:
        return self.subject.dependence(self.marginal.column, np.array([np.nan]), {})[0]


@dataclass(frozen=True, eq=False)
class Interaction:
    """One input's curve, at some values of another. It differs most between the first two."""

    other: Curve
    curves: dict[float, Curve]
    share: float  # of the model's variance

    @property
    def own(self) -> Curve:
        return next(iter(self.curves.values()))

    @property
    def names(self) -> tuple[str, str]:
        return self.own.column.name, self.other.column.name

    @property
    def output(self) -> int:
        """Of several classes, the one whose curves differ most."""
        last = [*self.curves.values()][:2][-1]
        return int(np.ptp(self.own.heights - last.heights, axis=0).argmax())


def effects(subject: Subject) -> dict[int, Effect]:
    """By column, the most important first."""
    marginals = {marginal.column: marginal for marginal in subject.profile.marginals}
    sizes = total_effects(subject.shown, *_two_samples(subject, len(marginals)), list(marginals))
    return {n: Effect(subject, marginals[n], size) for n, size in sizes.items()}


def interactions(subject: Subject, found: dict[int, Effect]) -> list[Interaction]:
    columns = list(found)[:_PAIRED]
    shares = joint_shares(subject.additive, *_two_samples(subject, len(columns) ** 2), columns)
    return [
        _interaction(subject, [found[n].curve for n in pair], share)
        for pair, share in list(shares.items())[:_MOST_PAIRS]
        if share >= _LEAST_SHARE
    ]


def _two_samples(subject: Subject, passes: int) -> tuple[Array, Array]:
    count = np.clip(_CELLS // (passes * len(subject.schema.inputs) + 1), _FEWEST_ROWS, _ROWS)
    rows = subject.made_up(int(count))
    return rows, np.roll(rows, 1, axis=0)


def _curve(subject: Subject, marginal: Marginal, fixed: dict[int, float]) -> Curve:
    column, points = subject.schema.inputs[marginal.column], marginal.values
    if not marginal.whole:
        edges = np.array(subject.thresholds.get(marginal.column, ())).clip(points[0], points[-1])
        edges = np.append(edges, np.nextafter(edges, points[-1]))
        points = np.unique([*points, *edges, *np.linspace(points[0], points[-1], _EVEN_POINTS)])
    return Curve(column, marginal, points, subject.dependence(marginal.column, points, fixed))


def _interaction(subject: Subject, pair: list[Curve], share: float) -> Interaction:
    other, own = sorted(pair, key=lambda curve: not curve.has_levels)
    values, shares = other.marginal.values, other.marginal.shares
    if other.has_levels:
        values = np.sort(values[np.argsort(-shares, kind="stable")[: len(_CONDITIONS)]])
    else:
        values = np.unique(values[np.searchsorted(shares.cumsum(), _CONDITIONS)])
        values = values if len(values) > 1 else other.marginal.values[[0, -1]]
    curves = {v: _curve(subject, own.marginal, {other.marginal.column: v}) for v in values.tolist()}
    apart = max(
        combinations(curves, 2),
        key=lambda two: (curves[two[0]].heights - curves[two[1]].heights).var(axis=0).sum(),
        default=curves,
    )
    shown = [*apart, *(curves if other.has_levels and len(curves) <= _ALL_SHOWN else ())]
    return Interaction(other, {value: curves[value] for value in shown}, share)
