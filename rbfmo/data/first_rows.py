"""Telling a title, a header and a row of units from data, by what the rows below them look like."""

from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd

from rbfmo.arrays import Mask
from rbfmo.data.cells import as_cells, is_missing, is_value
from rbfmo.data.table import name_key

SAMPLE_ROWS = 300
_MAX_TITLE_ROWS = 100


class FirstRows:
    """Methods take and return positions; `rows` maps those to the file's row numbers."""

    def __init__(self, grid: pd.DataFrame) -> None:
        grid = grid.iloc[:SAMPLE_ROWS]
        self.rows: list[int] = grid.index.tolist()
        cells = as_cells(grid.to_numpy(object).ravel())
        missing = is_missing(cells, among_numbers=True).reshape(grid.shape)
        self._text = cells.to_numpy(object).reshape(grid.shape)
        self._values: Mask = is_value(cells).reshape(grid.shape)
        self._words: Mask = ~self._values & ~missing
        self._filled: Mask = self._text != ""
        data = slice(len(grid) // 2, None)  # surely past any title
        self._numeric = self._values[data].sum(axis=0) > self._words[data].sum(axis=0)
        self._used = self._filled[data].mean(axis=0) >= 0.5
        self._length = Counter(grid.iloc[data].notna().sum(axis=1)).most_common(1)[0][0]
        self.width = int(self._used.sum())

    def first_wide(self) -> int:
        """The fullest row above the data that reaches across the table, or else the first."""
        filled = self._filled[:_MAX_TITLE_ROWS]
        reaches = 2 * filled[:, self._used].sum(axis=1) > self.width
        wide = np.flatnonzero(reaches & ~filled[:, self._length :].any(axis=1)).tolist() or [0]
        start = next((n for n, row in enumerate(wide) if self.is_data(row)), 1)
        return max(wide[:start] or wide[:1], key=lambda row: filled[row].sum())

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
        if not self._numeric.any():
            return bool(self._recurring(row).any())
        return not self._wordy(row)

    def is_units(self, row: int) -> bool:
        return self._wordy(row) and not self._recurring(row)[~self._numeric].any()

    def _wordy(self, row: int) -> bool:
        return bool(self._words[row, self._numeric].sum() > self._values[row, self._numeric].sum())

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
