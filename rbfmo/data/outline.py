"""Finding the table in a grid of cells: titles, the header, a row of units, a footer."""

from collections import Counter

import numpy as np
import pandas as pd

from rbfmo.data.cells import as_cells, is_value
from rbfmo.data.first_rows import FirstRows
from rbfmo.data.table import Expected, FileFormat, folded, spelling
from rbfmo.errors import UserError

_MAX_FOOTER_ROWS = 20
_SUMMARY = (
    r"(?:grand |sub)?totals?\b.*|"
    r"(?:sum|summe|gesamt|mean|average|avg|median|min|max|count|"
    r"sd|std|st(?:andard|d)?\.? ?dev\w*)\W?"
)


class Outline:
    """`body` has the data under the columns' names. `notes` says what was passed over.

    In `grid`, a cell past the end of its line is NA, and an empty one is "".
    """

    def __init__(
        self,
        grid: pd.DataFrame,
        form: FileFormat,
        expected: Expected,
        source: str,
        *,
        aligned: bool,
    ) -> None:
        self._form, self._expected, self._source = form, expected, source
        self.notes: list[str] = []
        empty = (grid.fillna("") == "").all(axis=1)
        grid, gaps = grid[~empty], grid.index[empty]
        if grid.empty:
            raise UserError(f"{source} is empty")
        self._top = FirstRows(grid)
        header, first = self._find_header()
        self.named = header is not None and not isinstance(form.header, list)
        body = self._without_footer(
            self._without_units(grid, first) if header is not None else grid.iloc[first:]
        )
        if header is None:
            titles = pd.Series("", index=grid.columns)
            width = Counter(body.notna().sum(axis=1)).most_common(1)[0][0]
        else:
            titles, width = grid.iloc[header].fillna(""), int(grid.iloc[header].notna().sum())
            body = body[(body.fillna("") != titles).any(axis=1)]  # joined files repeat the header
        if len(body) and (inside := ((gaps > body.index[0]) & (gaps < body.index[-1])).sum()):
            self.notes.append(f"Skipped {inside} empty {'rows' if inside > 1 else 'row'}.")
        self._check_widths(body, width, aligned)
        self.body = self._with_names(body.fillna(""), titles)

    def _find_header(self) -> tuple[int | None, int]:
        """Return the positions of the header, if there is one, and of the row that follows."""
        top, stated = self._top, self._form.header
        if type(stated) is int:
            if stated not in top.rows:
                raise UserError(
                    f"data.header: row {stated} of {self._source} is empty or too far down"
                )
            start, is_header = top.rows.index(stated), True
        elif stated is not False and (naming := top.naming(self._expected.names)) is not None:
            start, is_header = naming, True
        else:
            start = top.first_wide()
            is_header = stated if isinstance(stated, bool) else not top.is_data(start)
        if start:
            self.notes.append(f"Skipped the text above row {top.rows[start]}.")
        return (start, start + 1) if is_header else (None, start)

    def _without_units(self, grid: pd.DataFrame, first: int) -> pd.DataFrame:
        if (
            first < len(grid)
            and self._top.is_units(first)
            and not self._has_label(grid.iloc[first])
        ):
            self.notes.append(f"Skipped row {grid.index[first]}, which holds units.")
            first += 1
        return grid.iloc[first:]

    def _without_footer(self, body: pd.DataFrame) -> pd.DataFrame:
        end = len(body)
        while end > max(1, len(body) - _MAX_FOOTER_ROWS) and self._is_footer(body, end - 1):
            end -= 1
        if end < len(body):
            self.notes.append(f"Skipped the totals or remarks from row {body.index[end]} on.")
        return body.iloc[:end]

    def _is_footer(self, body: pd.DataFrame, position: int) -> bool:
        row = body.iloc[position]
        filled = as_cells(row)[as_cells(row) != ""]
        recurs = (body[filled.index[0]] == filled.iloc[0]).sum() > 1
        if is_value(filled)[0] or recurs or self._has_label(row):
            return False
        short = row.notna().sum() < body.iloc[0].notna().sum()
        remark = len(filled) == 1 and (self._top.width > 2 or short)
        return bool(remark or filled.str.fullmatch(_SUMMARY, case=False).iloc[0])

    def _has_label(self, row: pd.Series) -> bool:
        return any(folded(cell) in self._expected.labels for cell in row.dropna())

    def _check_widths(self, body: pd.DataFrame, width: int, aligned: bool) -> None:
        ragged = (body.iloc[:, width:].fillna("") != "").any(axis=1)
        if aligned:  # between spaces, nothing shows which cell is the absent one
            ragged |= body.iloc[:, :width].isna().any(axis=1)
        if ragged.any():
            row = ragged.idxmax()
            raise UserError(
                f"{self._source}, row {row}: {body.loc[row].notna().sum()} cells, where the table "
                f"has {width} columns. Quote cells that hold the separator and mark missing ones "
                "with ?, or set data.separator or data.header"
            )

    def _with_names(self, body: pd.DataFrame, titles: pd.Series) -> pd.DataFrame:
        used = ((body != "").any() | (titles != "")).to_numpy()
        if (titles == "").all():  # only position identifies a column, so an empty one must stay
            used = np.arange(len(used)) <= np.flatnonzero(used)[-1]
        body, names = body.loc[:, used], [spelling(title) for title in titles[used]]
        if isinstance(given := self._form.header, list):
            if len(given) != len(names):
                raise UserError(
                    f"data.header: {len(given)} names, but {self._source} has {len(names)} columns"
                )
            names = given
        elif not self.named:
            self.notes.append("Found no header, so the columns are called column_1, column_2, ...")
        elif names[0] in ("", "Unnamed: 0") and _numbers_the_rows(body.iloc[:, 0]):
            self.notes.append("Left out the first column: it has no name, and numbers the rows.")
            body, names = body.iloc[:, 1:], names[1:]
        names = [name or f"column_{position + 1}" for position, name in enumerate(names)]
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise UserError(
                f"{self._source} has more than one column called {twice[0]!r}; rename one, "
                "or name them all with data.header=[a,b,...]"
            )
        return body.set_axis(names, axis=1)


def _numbers_the_rows(cells: pd.Series) -> bool:
    return bool(cells.is_unique and cells.str.isdecimal().all())
