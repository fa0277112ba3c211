"""Telling a title, a header and a row of units from data, by what the rows below them look like."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from rbfmo.arrays import Indices, Mask
from rbfmo.data.cells import folded, name_key
from rbfmo.data.patterns import MISSING_NUMBER, as_cells, is_among, is_value

_SAMPLE_ROWS, _MAX_TITLE_ROWS = 300, 100


class FirstRows:
    """Methods take positions; `rows` maps those to the file's row numbers."""

    def __init__(self, text: pd.DataFrame, numeric: Sequence[bool | None] = ()) -> None:
        """`numeric` has what is known of the columns already."""
        text = text.iloc[:_SAMPLE_ROWS]
        self.rows: list[int] = text.index.tolist()
        self._text = text.to_numpy(object)
        cells = as_cells(self._text.ravel())
        self._values: Mask = is_value(cells).reshape(text.shape)
        self._words: Mask = ~self._values & ~is_among(cells, MISSING_NUMBER).reshape(text.shape)
        self._filled: Mask = self._text != ""
        self._data = slice(len(text) // 2, None)  # surely past any title
        self.numeric = self._values[self._data].sum(axis=0) > self._words[self._data].sum(axis=0)
        for column, known in enumerate(numeric):
            self.numeric[column] = self.numeric[column] if known is None else known
        self._used = 2 * self._filled[self._data].sum(axis=0) >= len(self.rows[self._data])
        self.width = int(self._used.sum())

    def first_wide(self, lengths: Indices) -> int:
        """The fullest row above the data that reaches across the table, or else the first."""
        filled, length = self._filled[:_MAX_TITLE_ROWS], np.bincount(lengths[self._data]).argmax()
        reaches = 2 * filled[:, self._used].sum(axis=1) > self.width
        wide = np.flatnonzero(reaches & ~filled[:, length:].any(axis=1)).tolist() or [0]
        start = next((n for n, row in enumerate(wide) if self.is_data(row)), 1)
        return max(wide[:start] or wide[:1], key=lambda row: filled[row].sum())

    def doubtful(self, start: int) -> int | None:
        """A row of numbers, at the start or above it, that stops short of the table's width."""
        below = self._filled[start + 1 :]
        last = np.flatnonzero(below.sum(axis=0) > 0.9 * len(below))
        for row in range(start + 1):
            fits = self._values[row].any() and not self._words[row, self.numeric].any()
            if fits and (row < start or (len(last) and not self._filled[row, last[-1]])):
                return self.rows[row]
        return None

    def naming(self, expected: Collection[str]) -> int | None:
        """The row that holds most of the names that the caller is looking for."""
        # A small number may be a column's position, and would be found among the data.
        keys = {name_key(n) for n in expected if not n.isdecimal() or int(n) > len(self._used)}
        scores = {
            row: (found, int(self._filled[row].sum()))
            for row in range(min(len(self.rows), _MAX_TITLE_ROWS))
            if (found := len(keys & set(map(name_key, self._text[row]))))
            and (row == 0 or not self.is_data(row))
            and (self._filled[row].sum() > 1 or self.width < 2 or (row == 0 and self.is_data(1)))
        }
        return max(scores, key=scores.__getitem__, default=None)

    def is_data(self, row: int) -> bool:
        if row >= len(self.rows) or (self._counts_up(row) and not self._counts_up(row + 1)):
            return False
        if not self.numeric.any():
            return bool(self._recurring(row).any())
        return not self._wordy(row)

    def starts_with_units(self, labels: Collection[str]) -> bool:
        """Words where numbers belong. One such word beside other text is more likely a slip."""
        if (
            not self.rows
            or self._values[0].any()
            or any(folded(c) in labels for c in self._text[0])
        ):
            return False
        words, others = self._words[0, self.numeric].sum(), self._words[0, ~self.numeric].any()
        return bool(words > others and not self._recurring(0)[~self.numeric].any())

    def _wordy(self, row: int) -> bool:
        return bool(self._words[row, self.numeric].sum() > self._values[row, self.numeric].sum())

    def _counts_up(self, row: int) -> bool:
        """Like 0, 1, 2 or 2019, 2020, 2021: names, although they are numbers."""
        if row >= len(self.rows):
            return False
        numbers = self._text[row, self._values[row]]
        if len(numbers) < 3 or not all(number.isdecimal() for number in numbers):
            return False
        steps = np.diff([float(number) for number in numbers])
        return bool(
            steps[0] > 0
            and (steps == steps[0]).all()
            and (numbers[0] == "0" or len(numbers[0]) > 2)
        )

    def _recurring(self, row: int) -> Mask:
        return (self._text[row + 1 :] == self._text[row]).any(axis=0) & self._words[row]
