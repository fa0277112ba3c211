"""Finding the table in a grid of cells: its header, and its first and last rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rbfmo.data.asides import comments, refuse_doubtful_end, remarks, totals
from rbfmo.data.cells import name_key, spelling
from rbfmo.data.first_rows import FirstRows
from rbfmo.data.patterns import as_cells, as_text
from rbfmo.data.table import Expected, Table
from rbfmo.errors import UserError


def find_table(grid: Table, expected: Expected, *, aligned: bool = False) -> Table:
    """`aligned` is for cells that only spaces separate."""
    form, source, notes = grid.format, grid.source, []
    text = pd.DataFrame({n: as_cells(cells) for n, cells in grid.frame.items()})
    filled, lengths = (text != "").any(axis=1), grid.frame.notna().sum(axis=1)
    if not filled.any():
        raise UserError(f"{source} is empty")
    text, empty = text[filled], text.index[~filled]
    remarked, maybe_names = comments(text, lengths)
    header, start = _find_start(grid, text[~remarked | maybe_names], lengths, expected)
    body = text[~remarked].loc[start:]
    body = body.iloc[: max(len(body) - (form.footer or 0), 0)]
    if header is None:
        titles = pd.Series("", text.columns)
        width = int(lengths[body.index].mode().max()) if len(body) else 0
    else:
        titles, width = as_text(grid.frame.loc[header]), lengths[header]
        body = body[(body != text.loc[header]).any(axis=1)]  # joined files repeat the header
    if (text.index[~remarked] < (header or start)).any():
        notes.append(f"Skipped the text above row {header or start}.")

    def skip(rows: Sequence[int], what: str) -> pd.DataFrame:
        if len(rows):
            shown = ", ".join(map(str, rows[:5])) + ", ..." * (len(rows) > 5)
            notes.append(f"Skipped row{'s' * (len(rows) > 1)} {shown}: {what}.")
        return body.drop(rows, errors="ignore")

    top = FirstRows(body, [expected.numeric.get(name_key(title)) for title in titles])
    if header is not None and not form.first_row and top.starts_with_units(expected.labels):
        body = skip(body.index[:1], "units")
    skip(text.index[remarked].difference([header or 0]), "comments")
    if form.footer is None:
        body = skip(remarks(body, top.numeric, lengths < width, empty, expected), "remarks")
        body = skip(totals(body, top.numeric, expected, source), "totals")
        refuse_doubtful_end(body, top.numeric, lengths < width, empty, source)
    skip(text.index[len(text) - (form.footer or 0) :], "data.footer")
    skip(empty[(empty > body.index.min()) & (empty < body.index.max())], "empty")
    # Between spaces, nothing shows which cell is the absent one.
    ragged = (body.iloc[:, width:] != "").any(axis=1) | (lengths[body.index] < width) & aligned
    if ragged.any():
        raise UserError(
            f"{source}, row {ragged.idxmax()}: {lengths[ragged.idxmax()]} cells, where the table "
            f"has {width} columns. Quote cells that hold the separator and mark missing ones "
            "with ?, or set data.separator, data.header or data.first_row"
        )
    titles = titles.str.removeprefix("#\xa0") if aligned else titles
    return _with_names(replace(grid, notes=notes, named=header is not None), body, titles)


def _find_start(
    grid: Table, text: pd.DataFrame, lengths: pd.Series, expected: Expected
) -> tuple[int | None, int]:
    """Return the row of the header, if there is one, and the row from which on there is data."""
    stated, first_row = grid.format.header, grid.format.first_row
    for key, row in (("header", stated), ("first_row", first_row)):
        if type(row) is int and row not in lengths.index[lengths > 0]:
            raise UserError(f"data.{key}: row {row} of {grid.source} is empty, or past its end")
    if type(stated) is int:
        return stated, max(first_row or 0, stated + 1)
    if first_row:
        above = text[(lengths[text.index] == lengths[first_row]) & (text.index < first_row)]
        if stated is False or isinstance(stated, list) or above.empty:
            return None, first_row
        keys = set(map(name_key, expected.names))
        naming = [row for row in above.index[-100:] if keys & set(map(name_key, above.loc[row]))]
        return (naming or above.index)[-1], first_row
    if text.empty:
        raise UserError(f"{grid.source} holds only comments")
    top = FirstRows(text)
    start = None if stated is False else top.naming(expected.names)
    if start is None:
        start = top.first_wide(lengths[top.rows].to_numpy())
        if not (stated if isinstance(stated, bool) else not top.is_data(start)):
            if (row := top.doubtful(start)) is not None:
                raise UserError(
                    f"{grid.source}, row {row}: this could be data with gaps, or a line above the "
                    "table; set data.first_row to the first row of data"
                )
            return None, top.rows[start]
    return top.rows[start], top.rows[start] + 1


def _with_names(grid: Table, body: pd.DataFrame, titles: pd.Series) -> Table:
    used = ((body != "").any() | (titles.str.strip() != "")).to_numpy()
    if not grid.named:  # only position identifies a column, so an empty one must stay
        used = np.arange(len(used)) <= max(np.flatnonzero(used), default=-1)
    titles, notes, given = titles[used], list(grid.notes), grid.format.header
    if isinstance(given, list):
        if len(given) != len(titles):
            raise UserError(
                f"data.header: {len(given)} names, but {grid.source} has {len(titles)} columns"
            )
        titles[:] = given
    elif not grid.named:
        notes.append("Found no header, so the columns are called column_1, column_2, ...")
    elif titles.iloc[0].strip() in ("", "Unnamed: 0") and _numbers_rows(body[titles.index[0]]):
        notes.append("Left out the first column: it has no name, and numbers the rows.")
        titles = titles.iloc[1:]
    names = [spelling(title) or f"column_{n + 1}" for n, title in enumerate(titles)]
    refuse_repeated(names, grid.source, ", or name them all with data.header=[a,b,...]")
    return replace(
        grid,
        frame=grid.frame.loc[body.index, titles.index].set_axis(names, axis=1),
        notes=notes,
        named=grid.named and not isinstance(given, list),
        headings={n: t for n, t in zip(names, titles, strict=True) if t.strip() and t != n},
    )


def refuse_repeated(names: Sequence[str], source: str, advice: str = "") -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise UserError(
            f"{source} has more than one column called {twice[0]!r}; rename one{advice}"
        )


def _numbers_rows(cells: pd.Series) -> bool:
    return bool(cells.is_unique and cells.str.isdecimal().all())
