"""A network as a formula for people to read, in the columns' own names and units."""

import math
from collections.abc import Sequence

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.schema import Schema
from rbfmo.exports.plain import name_text
from rbfmo.families.network.network import Network
from rbfmo.families.network.warps import is_log, warp_text
from rbfmo.learning.features import Feature
from rbfmo.learning.tasks import Classes, Task

_DIGITS = 5


def formula(
    schema: Schema, task: Task, features: Sequence[Feature], network: Network, weights: Array
) -> str:
    terms = _Terms(schema, features)
    names = {column.name for column in schema.inputs}
    letter = "u"
    while any(f"{letter}{n + 1}" in names for n in range(len(network.units))):
        letter += "u"
    units = {
        f"{letter}{n}": f"exp({_sum([(-1, f'({terms.distance(row)})^2') for row in unit.rows])})"
        for n, unit in enumerate(network.units, start=1)
    }
    sums = []
    for own in weights.reshape(-1, network.outputs).T:
        row = np.zeros(len(features) + 1)
        row[[*network.linear, -1]] = own[len(units) :]
        slopes, constant = terms.affine(row)
        heights = [(_round(weight), name) for weight, name in zip(own, units, strict=False)]
        sums.append(
            _sum([(_constant(constant, np.abs(own).max()), ""), *slopes, *heights], "\n    ")
        )
    lines = [*_results(schema, task, sums), *map(" = ".join, (units | terms.warped).items())]
    return "\n".join([*lines, *_key("".join(lines))])


class _Terms:
    def __init__(self, schema: Schema, features: Sequence[Feature]) -> None:
        self._schema, self._features = schema, features
        self.warped: dict[str, str] = {}  # the inputs that have a scale of their own

    def distance(self, row: Array) -> str:
        """On one number it is written by its centre and its width."""
        slopes, constant = self.affine(row)
        if len(slopes) > 1 or slopes[0][1].startswith("["):
            return _sum([*slopes, (_constant(constant, 1), "")])
        ((slope, name),) = slopes
        centre, width = _constant(-constant / slope, 1 / slope), _round(abs(1 / slope))
        return f"({_sum([(1, name), (-centre, '')])}) / {width:.12g}"

    def affine(self, row: Array) -> tuple[list[tuple[float, str]], float]:
        """The constant makes up for the slopes' rounding, at the inputs' means."""
        slopes, constant = [], float(row[-1])
        for index in np.flatnonzero(row[:-1]).tolist():
            name, mean = self._term(feature := self._features[index])
            slopes.append((_round(row[index] / feature.scale), name))
            constant -= slopes[-1][0] * mean
        return slopes, constant

    def _term(self, feature: Feature) -> tuple[str, float]:
        """Its text, and its mean."""
        column = self._schema.inputs[feature.column]
        name, least = name_text(column), column.low or 0.0
        if feature.category is not None:
            return f"[{name} = {column.categories[feature.category]}]", feature.offset
        if column.kind == "text":
            return f"rank({name})", feature.offset
        if feature.warp is None:
            return name, feature.offset
        text = warp_text(feature.warp, least, name)
        if is_log(feature.warp, least):
            return text, feature.offset - math.log(2 / feature.warp[1])
        self.warped[f"{name}'"] = text
        return f"{name}'", feature.offset


def _results(schema: Schema, task: Task, sums: list[str]) -> list[str]:
    target = name_text(schema.target)
    if not isinstance(task, Classes):
        return [f"log({target}) = {sums[0]}" if task.link == "log" else f"{target} = {sums[0]}"]
    first, *others = schema.target.categories
    return [
        f"log(P({label}) / P({first})) = {text}" for label, text in zip(others, sums, strict=True)
    ]


def _key(text: str) -> list[str]:
    meanings = {
        "[": "[...] is 1 if true, and else 0.",
        "rank(": "rank() is a category's place in its order, from 0.",
        "days(": "days() counts from 1970-01-01.",
    }
    return [meaning for sign, meaning in meanings.items() if sign in text]


def _sum(terms: Sequence[tuple[float, str]], gap: str = " ") -> str:
    parts = []
    for factor, name in terms:
        size = f"{abs(factor):.12g}"
        product = name if name and size == "1" else f"{size} * {name}" if name else size
        parts.append(f"{'-' if factor < 0 else '+'} {product}")
    return gap.join([parts[0].removeprefix("+ ").replace("- ", "-", terms[0][0] < 0), *parts[1:]])


def _round(number: float) -> float:
    return float(f"{number:.{_DIGITS}g}")


def _constant(number: float, scale: float) -> float:
    """Rounded as finely as numbers of this scale are."""
    return round(number, _DIGITS - 1 - math.floor(math.log10(abs(scale) or 1)))
