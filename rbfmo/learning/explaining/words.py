"""Curves and cells in words, in the table's own units."""

from dataclasses import dataclass

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.columns import Column
from rbfmo.learning.explaining.effects import Curve, Interaction
from rbfmo.learning.explaining.shapes import Stretch, stretches
from rbfmo.learning.explaining.subject import Subject
from rbfmo.learning.tasks import Classes
from rbfmo.text import rounded

_MOST_STRETCHES, _MOST_LEVELS = 5, 5
_NEGLIGIBLE = 0.02  # of the span
_LEVEL = "about level"


@dataclass(frozen=True)
class Words:
    subject: Subject

    @property
    def _is_chance(self) -> bool:
        return isinstance(self.subject.task, Classes)

    @property
    def labels(self) -> list[str]:
        """Of the outputs that are shown."""
        task, target = self.subject.task, self.subject.schema.target
        if not isinstance(task, Classes):
            return [target.name]
        return [target.categories[n] for n in self.subject.classes]

    @property
    def predicted(self) -> str:
        name = self.subject.schema.target.name
        if not self._is_chance:
            return name
        several = len(self.labels) > 1
        return (
            f"the chance of each {name}" if several else f"the chance of {name} = {self.labels[0]}"
        )

    def level(self, value: float) -> str:
        return f"{rounded(100 * value, 2)}%" if self._is_chance else rounded(value)

    def amount(self, change: float) -> str:
        return (
            f"{rounded(abs(100 * change), 2)} percentage points"
            if self._is_chance
            else rounded(abs(change))
        )

    def signed(self, change: float) -> str:
        return "+-"[bool(change < 0)] + self.amount(change)

    def effect(self, curve: Curve, span: float, output: int | None = None) -> str:
        """Changes are judged beside `span`. Of several classes, it speaks of the most affected."""
        output = int(np.ptp(curve.heights, axis=0).argmax()) if output is None else output
        heights = curve.heights[:, output]
        if np.ptp(heights) <= _NEGLIGIBLE * span:
            return _LEVEL
        several = len(self.labels) > 1
        what = "the chance" if self._is_chance else "the prediction"
        what += f" of {self.labels[output]}" * several
        if curve.has_levels:
            changes = heights - heights @ curve.marginal.shares
            return f"{what} is " * several + self._levels(curve, changes)
        found = stretches(curve.points, heights, curve.marginal.values, span)
        if len(found) > _MOST_STRETCHES:
            return f"{what} goes up and down, within {self.amount(np.ptp(heights))}"
        parts = (
            self._stretch(curve.column, own, "it" if n else what) for n, own in enumerate(found)
        )
        return "; ".join(parts) or _LEVEL

    def interaction(self, interaction: Interaction) -> list[str]:
        other, output = interaction.other.column, interaction.output
        span = max(np.ptp(curve.heights[:, output]) for curve in interaction.curves.values())
        alike: dict[str, list[str]] = {}
        for value, curve in interaction.curves.items():
            alike.setdefault(self.effect(curve, span, output), []).append(other.text(value))
        name = interaction.own.column.name
        return [
            f"{name}, where {other.name} is {' or '.join(at)}: {text}" for text, at in alike.items()
        ]

    def _levels(self, curve: Curve, changes: Array) -> str:
        groups: dict[str, list[str]] = {}
        for n in np.argsort(-changes, kind="stable"):
            groups.setdefault(self.signed(changes[n]), []).append(
                curve.column.text(curve.points[n])
            )
        parts = [f"{change} for {', '.join(_some(labels))}" for change, labels in groups.items()]
        return "; ".join(_some(parts))

    def _stretch(self, column: Column, stretch: Stretch, what: str) -> str:
        start, end = (column.text(value) for value in stretch[:2])
        amount, up = self.amount(stretch.change), stretch.change > 0
        if stretch.start == stretch.end:
            return f"near {start} {what} {'jumps' if up else 'drops'} by {amount}"
        return f"from {start} to {end} {what} {'rises' if up else 'falls'} by {amount}"


def _some(parts: list[str]) -> list[str]:
    return parts if len(parts) <= _MOST_LEVELS else [*parts[:2], "...", *parts[-2:]]
