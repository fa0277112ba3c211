"""A whole model's explanation, as tables and as text."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from rbfmo.learning.explaining.effects import Effect, Interaction, effects, interactions
from rbfmo.learning.explaining.subject import Subject
from rbfmo.learning.explaining.words import Words

_MOST_UNUSED = 20  # that are named
_IN_BRIEF, _NOTABLE = 3, 0.03  # inputs, and the least share of each
_SPAN = 3.5  # deviations, from end to end of a straight effect


@dataclass(frozen=True, repr=False)
class Explanation:
    """Print it, or read `importance`, `effects`, `interactions` and `formula`."""

    subject: Subject
    formula: str

    @cached_property
    def words(self) -> Words:
        return Words(self.subject)

    @cached_property
    def ranked(self) -> dict[int, Effect]:
        return effects(self.subject)

    @cached_property
    def pairs(self) -> list[Interaction]:
        return interactions(self.subject, self.ranked)

    @cached_property
    def importance(self) -> pd.DataFrame:
        """Every input, the most important first. `size` is the deviation that it causes."""
        unused = [(name, 0.0, 0.0, "not used") for name in self.unused]
        return pd.DataFrame([*self._first(), *unused], columns=["input", "share", "size", "effect"])

    @property
    def effects(self) -> dict[str, pd.DataFrame]:
        """For each input in use, the mean prediction at each of its values."""
        tables = {}
        for curve in (effect.curve for effect in self.ranked.values()):
            column, index = curve.column, pd.Index(curve.points)
            if column.kind == "text":
                index = pd.Index([column.text(code) for code in curve.points])
            elif column.kind == "date":
                index = pd.to_datetime(curve.points, unit="D")
            tables[column.name] = pd.DataFrame(
                curve.heights, index.rename(column.name), self.words.labels
            )
        return tables

    @property
    def interactions(self) -> pd.DataFrame:
        """The strongest pairs. `share` is of the model's variance."""
        rows = [
            (*pair.names, pair.share, ". ".join(self.words.interaction(pair)))
            for pair in self.pairs
        ]
        return pd.DataFrame(rows, columns=["input", "other", "share", "effect"])

    @property
    def unused(self) -> list[str]:
        inputs, used = self.subject.schema.inputs, self.subject.profile.columns
        return [column.name for n, column in enumerate(inputs) if n not in used]

    def effect_lines(self, most: int | None = None) -> list[str]:
        return [
            f"{rank}. {name} ({_percent(share)}): {effect}"
            for rank, (name, share, _, effect) in enumerate(self._first(most), start=1)
        ]

    def unused_lines(self) -> list[str]:
        names, more = self.unused[:_MOST_UNUSED], len(self.unused) - _MOST_UNUSED
        return [f"Not used: {', '.join(names)}{f' and {more} more' * (more > 0)}."] * bool(names)

    def interaction_lines(self, most: int | None = None) -> list[str]:
        lines = []
        for pair in self.pairs[:most]:
            lines.append(f"{' and '.join(pair.names)} act together ({_percent(pair.share)}):")
            lines += [f"   {line}" for line in self.words.interaction(pair)]
        return lines

    @property
    def opening(self) -> str:
        words = self.words
        usual = [words.level(value) for value in self.subject.usual]
        if len(usual) > 1:
            usual = [f"{text} for {label}" for text, label in zip(usual, words.labels, strict=True)]
        text = f"On average, the model puts {words.predicted} at {', '.join(usual)}."
        if not self.ranked:
            return f"{text} It is the same for every row."
        if not self.subject.profile.rows:
            text += " Its file does not say which values were common, so all count alike here."
        return f"{text} Each input, with its share of the model's variation and its effect:"

    def in_brief(self) -> list[str]:
        """The first inputs and the strongest interaction, as paragraphs."""
        first = self._first(_IN_BRIEF)
        lines = [f"{name}: {effect}" for name, share, _, effect in first if share >= _NOTABLE]
        paragraphs = [[f"What moves {self.words.predicted} most:", *lines]] * bool(lines)
        for pair in self.pairs[:1]:
            if pair.share >= _NOTABLE:
                paragraphs.append(
                    [f"{' and '.join(pair.names)} act together:", *self.words.interaction(pair)]
                )
        return ["\n   ".join(paragraph) for paragraph in paragraphs]

    def _first(self, most: int | None = None) -> list[tuple[str, float, float, str]]:
        """Rows of `importance`."""
        total = sum(effect.size**2 for effect in self.ranked.values()) or 1.0
        return [
            (own.curve.column.name, own.size**2 / total, own.size, self._in_words(own))
            for own in list(self.ranked.values())[:most]
        ]

    def _in_words(self, effect: Effect) -> str:
        """An average over a strong interaction may fit no row, so that is said."""
        text, name = self.words.effect(effect.curve, _SPAN * effect.size), effect.curve.column.name
        if effect.marginal.blank >= _NOTABLE and len(self.words.labels) == 1:
            text += f"; with a blank it is {self.words.level(effect.when_blank[0])}"
        strong = (pair.names for pair in self.pairs if pair.share >= _NOTABLE)
        others = [other for names in strong if name in names for other in names if other != name]
        return f"{text} (on average; it depends on {', '.join(others)})" if others else text

    def __repr__(self) -> str:
        together = self.interaction_lines() or [
            "No two inputs act together to any degree that matters."
        ]
        parts = [
            [self.opening, *self.effect_lines(), *self.unused_lines()],
            *([together] if len(self.ranked) > 1 else []),
            ["The model:", self.formula],
        ]
        return "\n\n".join("\n".join(lines) for lines in parts)


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.005 else "under 1%"
