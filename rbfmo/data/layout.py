"""Finding the table in a grid of cells: titles, the header, a row of units, a footer."""

from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd

from rbfmo.data.cells import Mask, as_cells, is_missing, is_value
from rbfmo.data.table import FileFormat, name_key, spelling
from rbfmo.errors import UserError

_SAMPLE_ROWS = 300
_MAX_TITLE_ROWS = 100
_SUMMARY = r"(?:grand |sub)?(?:totals?|sum|summe|gesamt|mean|average):?"


class Layout:
    """`body` has the data under the columns' names. `notes` says what was passed over.

    In `grid`, a cell past the end of its line is NA, and an empty one is "".
    """

    def __init__(
        self,
        grid: pd.DataFrame,
        form: FileFormat,
        expected: Collection[str],
        source: str,
        *,
        aligned: bool,
    ) -> None:
        self._source = source
        self.notes: list[str] = []
        grid = grid[(grid.fillna("") != "").any(axis=1)]
        if grid.empty:
            raise UserError(f"{source} is empty")
        self._top = _Top(grid.iloc[:_SAMPLE_ROWS])
        header, first = self._find_start(form, expected)
        self.named = header is not None and not isinstance(form.header, list)
        body = self._without_footer(grid.iloc[first:])
        if header is not None:
            titles = grid.iloc[header]
            body = body[
                ~(body.fillna("") == titles.fillna("")).all(axis=1)
            ]  # files joined end to end
            width = int(titles.notna().sum())
        else:
            titles = pd.Series("", index=grid.columns)
            width = Counter(body.notna().sum(axis=1)).most_common(1)[0][0] if len(body) else 0
        self._check_widths(body, width, aligned)
        self.body = self._with_names(body.fillna(""), titles.fillna(""), form)

    def _find_start(self, form: FileFormat, expected: Collection[str]) -> tuple[int | None, int]:
        """Return the positions of the header, if there is one, and of the first row of data."""
        top = self._top
        header: int | None
        if isinstance(form.header, int) and form.header:
            if form.header not in top.rows:
                raise UserError(
                    f"data.header: row {form.header} of {self._source} is empty or too far down"
                )
            header = first = top.rows.index(form.header)
        elif form.header is False:
            header, first = None, top.first_wide()
        elif (header := top.naming(expected)) is None:
            first = top.first_wide()
            header = None if top.is_data(first) else first
        else:
            first = header
        if first:
            self.notes.append(f"Skipped the text above row {top.rows[first]}.")
        if header is None:
            return None, first
        if header + 1 < len(top.rows) and top.is_units(header + 1):
            self.notes.append(f"Skipped row {top.rows[header + 1]}, which holds units.")
            return header, header + 2
        return header, header + 1

    def _without_footer(self, body: pd.DataFrame) -> pd.DataFrame:
        end = len(body)
        while end > max(1, len(body) - 20) and self._is_footer(body, end - 1):
            end -= 1
        if end < len(body):
            self.notes.append(f"Skipped the totals or remarks from row {body.index[end]} on.")
        return body.iloc[:end]

    def _is_footer(self, body: pd.DataFrame, position: int) -> bool:
        cells = as_cells(body.iloc[position])
        filled = cells[cells != ""]
        if is_value(filled)[0] or (body[filled.index[0]] == filled.iloc[0]).sum() > 1:
            return False
        remark = len(filled) == 1 and (
            self._top.width > 2 or pd.isna(body.iloc[position]).sum() > pd.isna(body.iloc[0]).sum()
        )
        return bool(remark or filled.str.fullmatch(_SUMMARY, case=False).iloc[0])

    def _check_widths(self, body: pd.DataFrame, width: int, aligned: bool) -> None:
        ragged = (body.iloc[:, width:].fillna("") != "").any(axis=1)
        if aligned:  # between spaces, nothing shows which cell is the absent one
            ragged |= body.iloc[:, :width].isna().any(axis=1)
        if ragged.any():
            row = ragged.idxmax()
            raise UserError(
                f"{self._source}, row {row}: {body.loc[row].notna().sum()} cells, "
                "where the table has "
                f"{width} columns. Quote cells that hold the separator and mark missing ones with "
                "?, "
                "or set data.separator or data.header"
            )

    def _with_names(self, body: pd.DataFrame, titles: pd.Series, form: FileFormat) -> pd.DataFrame:
        used = ((body != "").any() | (titles != "")).to_numpy()
        if (
            not (titles != "").any() and used.any()
        ):  # without names, only position identifies a column
            used = np.arange(len(used)) <= np.flatnonzero(used)[-1]
        body, names = body.loc[:, used], [spelling(title) for title in titles[used]]
        if isinstance(form.header, list):
            if len(form.header) != len(names):
                raise UserError(
                    f"data.header: {len(form.header)} names, "
                    f"but {self._source} has {len(names)} columns"
                )
            names = form.header
        elif not self.named:
            self.notes.append("Found no header, so the columns are called column_1, column_2, ...")
        elif names[0] in ("", "Unnamed: 0") and len(names) > 1 and body.iloc[:, 0].is_unique:
            self.notes.append(
                "Left out the first column: it has no name and only numbers the rows."
            )
            body, names = body.iloc[:, 1:], names[1:]
        names = [name or f"column_{position + 1}" for position, name in enumerate(names)]
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise UserError(
                f"{self._source} has more than one column called {twice[0]!r}; rename one, "
                "or name them all with data.header=[a,b,...]"
            )
        return body.set_axis(names, axis=1)


class _Top:
    """The first rows of a grid. Their second half shows what a row of data looks like."""

    def __init__(self, grid: pd.DataFrame) -> None:
        self.rows: list[int] = grid.index.tolist()
        cells = as_cells(grid.to_numpy(object).ravel())
        self._text = cells.to_numpy(object).reshape(grid.shape)
        self._values: Mask = is_value(cells).reshape(grid.shape)
        self._words: Mask = ~self._values & ~is_missing(cells, among_numbers=True).reshape(
            grid.shape
        )
        self._filled: Mask = self._text != ""
        self._lengths = grid.notna().sum(axis=1).to_numpy()
        data = slice(len(grid) // 2, None)
        self._numeric = self._values[data].sum(axis=0) > self._words[data].sum(axis=0)
        self._used = 2 * self._filled[data].sum(axis=0) >= len(grid) - len(grid) // 2
        self._length = Counter(self._lengths[data]).most_common(1)[0][0]
        self.width = int(self._used.sum())

    def _wide_rows(self) -> list[int]:
        """Rows that reach across the table, as a title does not."""
        filled = self._filled[:_MAX_TITLE_ROWS, self._used].sum(axis=1)
        spills = self._filled[:_MAX_TITLE_ROWS, self._length :].any(axis=1)
        wide = (2 * filled > self.width) & ~spills
        return np.flatnonzero(wide).tolist() or [0]

    def first_wide(self) -> int:
        """The first row of data, or the fullest of the wide rows above it."""
        wide = self._wide_rows()
        start = next((n for n, row in enumerate(wide) if self.is_data(row)), 1)
        return max(wide[:start] or wide[:1], key=lambda row: self._filled[row].sum())

    def naming(self, expected: Collection[str]) -> int | None:
        """The row that holds most of the names that the caller is looking for."""
        keys = {name_key(name) for name in expected if not name.isdecimal()}
        scores = {
            row: (found, int(self._filled[row].sum()))
            for row in range(min(len(self.rows), _MAX_TITLE_ROWS))
            if (found := len(keys & set(map(name_key, self._text[row]))))
            and (row == 0 or not self.is_data(row))
            and (self._filled[row].sum() > 1 or self.width < 2 or (row == 0 and self.is_data(1)))
        }
        return max(scores, key=scores.__getitem__, default=None)

    def is_data(self, row: int) -> bool:
        if row >= len(self.rows):
            return False
        if (
            [*self._text[row][:3]] == ["0", "1", "2"]
            and row == 0
            and self._text[row][-1] == str(self._text.shape[1] - 1)
        ):
            return False  # the names that pandas gives to an array's columns
        if self._numeric.any():
            return bool(
                self._values[row, self._numeric].sum() >= self._words[row, self._numeric].sum()
            )
        return bool(self._recurring(row).any())

    def is_units(self, row: int) -> bool:
        words, values = self._words[row, self._numeric], self._values[row, self._numeric]
        return bool(words.sum() > values.sum() and not self._recurring(row)[~self._numeric].any())

    def _recurring(self, row: int) -> Mask:
        recurring: Mask = (self._text[row + 1 :] == self._text[row]).any(axis=0) & self._words[row]
        return recurring
