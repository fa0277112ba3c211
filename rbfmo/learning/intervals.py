"""The interval around a number's prediction, as a model stores it. All is on the link's scale."""

from dataclasses import dataclass

import numpy as np
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat

from rbfmo.arrays import Array

_FARTHEST = 5.0  # deviations of an input, beyond which a distance adds no more doubt


@dataclass(frozen=True)
class Curve:
    """Straight between its knots, and level beyond them."""

    knots: tuple[float, ...]
    heights: tuple[float, ...]

    def at(self, cells: Array) -> Array:
        return np.nan_to_num(np.interp(cells, self.knots, self.heights))


@dataclass(frozen=True)
class Reach:
    """Where training had values of an input, and how much the model relies on it."""

    column: NonNegativeInt
    effect: NonNegativeFloat  # the deviation of the output that is due to this input
    deviation: PositiveFloat = 1.0  # of the input
    edges: tuple[float, ...] = ()  # the ends of each stretch that has values; none for categories

    def doubt(self, cells: Array) -> Array:
        """Where it has seen nothing, the model may be wrong by its usual slope.

        A blank cell may be anything, which is one deviation.
        """
        distances = np.zeros(len(cells))
        if self.edges:
            bounds, after = (
                np.array([-np.inf, *self.edges, np.inf]),
                np.searchsorted(self.edges, cells),
            )
            distances = np.minimum(cells - bounds[after], bounds[after + 1] - cells) * (
                after % 2 == 0
            )
        distances = np.minimum(distances / self.deviation, _FARTHEST)
        return self.effect * np.where(np.isnan(cells), 1.0, distances)


@dataclass(frozen=True)
class Intervals:
    """The ends are the prediction, plus the row's spread times a low and a high quantile."""

    # The log of the noise is the sum of these curves: in the prediction, and in some inputs.
    by_prediction: Curve
    by_input: tuple[tuple[NonNegativeInt, Curve], ...]
    reaches: tuple[Reach, ...]
    quantiles: tuple[float, ...] = ()  # of held-out residuals over their spreads, from 0 to 1

    def spreads(self, values: Array, centres: Array) -> Array:
        noise = self.by_prediction.at(centres) + sum(c.at(values[:, n]) for n, c in self.by_input)
        doubts = sum(reach.doubt(values[:, reach.column]) ** 2 for reach in self.reaches)
        return np.hypot(np.exp(noise), np.sqrt(doubts))

    def ends(self, values: Array, centres: Array, coverage: float) -> Array:
        levels = np.linspace(0, 1, len(self.quantiles))
        low, high = np.interp([(1 - coverage) / 2, (1 + coverage) / 2], levels, self.quantiles)
        spreads = self.spreads(values, centres)
        return centres[:, None] + spreads[:, None] * [min(low, 0), max(high, 0)]
