"""The model that is explained, and the made-up rows on which that is done."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.schema import Schema
from rbfmo.learning.importance import Function
from rbfmo.learning.profile import Profile
from rbfmo.learning.scores import telling_classes
from rbfmo.learning.tasks import Classes, Task

_BACKGROUND = 100  # rows; explaining one row costs a prediction for each of them and each input
_DRAWS = 16
_MOST_CHARTED = 6


@dataclass(frozen=True)
class Subject:
    schema: Schema
    task: Task
    profile: Profile  # of the inputs in use
    expected: Function  # a number, or the classes' probabilities
    additive: Function  # the same on the scale where the model adds up its parts, such as log odds
    thresholds: Mapping[int, Sequence[float]]  # by column: where the model may jump

    @cached_property
    def classes(self) -> list[int]:
        """The outputs that are shown."""
        if not isinstance(self.task, Classes):
            return [0]
        return telling_classes(self.schema.target, range(len(self.task.labels)))

    @cached_property
    def charted(self) -> list[int]:
        """The positions in `classes` of the commonest, as many as one chart has room for."""
        return sorted(np.argsort(-self.usual, kind="stable")[:_MOST_CHARTED].tolist())

    def shown(self, values: Array) -> Array:
        return self.expected(values)[:, self.classes]

    @cached_property
    def background(self) -> Array:
        """Of several draws, the one whose mean prediction is the most typical."""
        draws = np.array([self.made_up(_BACKGROUND, seed) for seed in range(_DRAWS)])
        means = self.shown(np.concatenate(draws)).reshape(_DRAWS, _BACKGROUND, -1).mean(axis=1)
        return draws[np.argmin(np.linalg.norm(means - means.mean(axis=0), axis=1))]

    @cached_property
    def usual(self) -> Array:
        """The mean prediction."""
        return self.shown(self.background).mean(axis=0)

    def made_up(self, count: int, seed: int = 0) -> Array:
        return self.profile.made_up(count, len(self.schema.inputs), seed)

    def typical_row(self) -> Array:
        """Each number's median, and each column's commonest category, as (1, inputs)."""
        row = np.full((1, len(self.schema.inputs)), np.nan)
        for marginal in self.profile.marginals:
            is_text = self.schema.inputs[marginal.column].kind == "text"
            place = np.argmax(marginal.shares if is_text else marginal.shares.cumsum() >= 0.5)
            row[0, marginal.column] = marginal.values[place]
        return row

    def dependence(self, column: int, points: Array, fixed: dict[int, float]) -> Array:
        """The mean prediction with `column` set to each point: Friedman's partial dependence."""
        rows = np.tile(self.background, (len(points), 1))
        rows[:, column] = np.repeat(points, _BACKGROUND)
        rows[:, list(fixed)] = list(fixed.values())
        return self.shown(rows).reshape(len(points), _BACKGROUND, -1).mean(axis=1)
