"""A column of the schema: its kind, and all that training decided about its cells."""

import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal

import numpy as np

from rbfmo.arrays import Array, Mask
from rbfmo.data.cells import UNSEEN, Convention, category_key
from rbfmo.data.patterns import MISSING, MISSING_NUMBER, as_numbers

Kind = Literal["number", "date", "text"]
Mark = Literal[".", ","]

NO = ("no", "n", "false", "f", "0", "nein", "falsch", "non", "faux")
YES = ("yes", "y", "true", "t", "1", "ja", "wahr", "oui", "vrai", "x", "\u2713", "\u2714", "\u2705")
_FEW_VALUES = 5  # as in a flag or a code, whose mean is a value that no row has


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    low: float | None = None  # the range seen in training, of numbers and dates
    high: float | None = None
    categories: tuple[str, ...] = ()  # a category's code is its position
    ordered: bool = False
    # For categories and for numbers with few values: each value, and its share of the rows.
    shares: tuple[tuple[float, float], ...] = ()

    marks: tuple[str, ...] | None = None  # for a missing cell, if they are not the usual ones
    missing: tuple[float, ...] = ()  # numbers that count as missing, such as wild ones
    exact: bool = False  # case matters
    flag: tuple[float, float] | None = None  # in a yes/no column: the values of no and of yes
    ticks: bool = False  # a missing cell is a no
    decimal: Mark | None = None
    thousands: Mark | None = None
    percent: bool | None = None
    dayfirst: bool | None = None
    short_years: bool = False

    # What the training table held, letter for letter, for languages that cannot normalise text.
    heading: str | None = None  # if it is not `name`
    spellings: tuple[tuple[str, float | None], ...] = ()  # with a category's code; None for a gap
    layouts: tuple[str, ...] = ()  # of dates: see `date_layouts`

    def holding(self, values: Array, weights: Array | None = None) -> "Column":
        """Return the column with the range and the shares of these training values."""
        levels = np.unique(values[known := ~np.isnan(values)])
        column = self
        if self.kind != "text" and len(levels):
            column = replace(column, low=float(levels[0]), high=float(levels[-1]))
        if self.kind == "text" or len(levels) <= _FEW_VALUES:
            members = np.searchsorted(levels, values[known])
            counts = np.bincount(members, None if weights is None else weights[known])
            shares = zip(levels.tolist(), (counts / counts.sum()).tolist(), strict=True)
            column = replace(column, shares=tuple(shares))
        return column

    def strange(self, cells: Array) -> Mask:
        """Which cells are in a category that training lacked, or outside its range."""
        if self.low is None or self.high is None:
            return (cells == UNSEEN) & (self.kind == "text")
        return (cells < self.low) | (cells > self.high)

    def text(self, value: float) -> str:
        """A cell for people to read, with enough digits for a hundredth of the range."""
        if math.isnan(value):
            return "blank"
        if self.kind == "text":
            return "unseen" if value == UNSEEN else self.categories[int(value)]
        width = (self.high or 0.0) - (self.low or 0.0)
        if self.kind == "date":
            return moment(value).isoformat(" ", "minutes")[: 10 if width > 10 else None]
        digits = max(3, 2 + math.ceil(math.log10(abs(value) / width + 1e-9))) if width else 6
        return f"{float(f'{value:.{digits}g}'):.12g}"

    @cached_property
    def labels(self) -> dict[str, float]:
        """Each text that is known to stand for a value."""
        labels = {label: float(code) for code, label in enumerate(self.categories)}
        keys = {category_key(label, self.exact) for label in labels}
        # A spreadsheet or a data frame turns 007 into 7, which is clear unless 7 or 07 is there.
        numbers = as_numbers(self.categories)
        others = {str(n): float(c) for c, n in numbers.drop_duplicates(keep=False).items()}
        for words, value in zip((NO, YES), self.flag or (), strict=False):
            others |= dict.fromkeys(words, value)
        labels |= {k: v for k, v in others.items() if category_key(k, self.exact) not in keys}
        return labels | {text: code for text, code in self.spellings if code is not None}

    @cached_property
    def gaps(self) -> tuple[str, ...]:
        """The marks for a missing cell."""
        if self.kind != "text":
            return (*MISSING_NUMBER, *(self.marks or ()))
        return MISSING if self.marks is None else ("", *self.marks)

    @cached_property
    def convention(self) -> Convention:
        return Convention(
            kind=self.kind,
            known={category_key(text, self.exact): value for text, value in self.labels.items()},
            marks=tuple(map(category_key, self.gaps)),
            blank=self.flag[0] if self.flag and self.ticks else None,
            wild=self.missing,
            exact=self.exact,
            decimal=self.decimal or ".",
            thousands=self.thousands,
            dayfirst=self.dayfirst,
            percent=self.percent,
            largest=max(abs(self.low or 0), abs(self.high or 0)),
        )


def moment(days: float) -> datetime:
    return datetime(1970, 1, 1) + timedelta(seconds=round(days * 86_400, 6))
