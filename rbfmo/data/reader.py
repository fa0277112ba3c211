"""The one reader, for training, testing and `predict`."""

import lzma
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import pandas as pd
import pyarrow
import pyarrow.parquet
from python_calamine import CalamineError

from rbfmo.data.delimited import Row, find_separator, read_lines, row_starts, split_lines, thinned
from rbfmo.data.limits import check_size
from rbfmo.data.outline import find_table, refuse_repeated
from rbfmo.data.table import Expected, FileFormat, Table
from rbfmo.data.workbook import sheet_rows
from rbfmo.errors import LimitError, UserError

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_DAMAGE = (CalamineError, pyarrow.ArrowException, BadZipFile, ParseError, KeyError, EOFError)
_BLOCK_ROWS = 10_000  # text is packed block by block: as Python strings it is ten times the size
_TRIAL_ROWS = 15_000  # enough to meet each of 1,001 categories that are equally common

Trial = Callable[[Table], object]


def read_table(
    path: str | Path, form: FileFormat, expected: Expected, trial: Trial | None = None
) -> Table:
    """`trial` first gets rows from all over a large file, so that a `LimitError` comes soon."""
    path = Path(path).expanduser()
    try:
        check_size(path, size=path.stat().st_size)
        if path.suffix.lower() in (".parquet", ".pq"):
            table = _read_parquet(path, form)
            _try(trial, len(table.frame), lambda step: replace(table, frame=table.frame[::step]))
            return table
        if path.suffix.lower() in _WORKBOOKS:
            grid = _grid(sheet_rows(path, form.sheet, expected.names), "object", path)
            return find_table(Table(grid, str(path), form), expected)
        return _read_text(path, form, expected, trial)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror or error}") from None
    except (*_DAMAGE, zlib.error, lzma.LZMAError) as error:
        raise UserError(f"{path} is damaged, or is not a {path.suffix} file: {error}") from None


def _try(trial: Trial | None, rows: int, sample: Callable[[int], Table]) -> None:
    try:
        if trial and rows >= 4 * _TRIAL_ROWS:
            trial(sample(rows // _TRIAL_ROWS))
    except UserError as error:
        if isinstance(error, LimitError):  # any other fault is for the whole table to show
            raise


def _read_text(path: Path, form: FileFormat, expected: Expected, trial: Trial | None) -> Table:
    lines = read_lines(path, form.encoding)
    start = form.first_row or (form.header if type(form.header) is int else 1)
    separator = form.separator or find_separator(lines, start)

    def table(some: Sequence[str]) -> Table:
        grid = _grid(split_lines(some, separator, path), "string[pyarrow]", path)
        cells = Table(grid, str(path), form, semicolons=separator == ";")
        return find_table(cells, expected, aligned=separator == "space")

    starts = row_starts(lines, separator, path)
    _try(trial, len(starts), lambda step: table(thinned(lines, starts, step)))
    return table(lines)


def _read_parquet(path: Path, form: FileFormat) -> Table:
    with pyarrow.parquet.ParquetFile(path) as file:
        check_size(path, file.metadata.num_rows, file.metadata.num_columns)
        refuse_repeated(file.schema_arrow.names, str(path))
        stored, notes = file.read(), []
    for name in stored.column_names:
        if "binary" in str(stored[name].type):  # as older programs store text
            with suppress(pyarrow.ArrowException):
                text = stored[name].cast(pyarrow.large_string())
                stored = stored.set_column(stored.column_names.index(name), name, text)
        if "binary" in str(kind := stored[name].type) or pyarrow.types.is_nested(kind):
            notes.append(f"Left out {name!r}: it holds {kind}.")
            stored = stored.drop_columns(name)
    frame = stored.to_pandas().rename(columns=str)
    levels = [name for name in frame.index.names if name and name not in frame]
    frame = (frame.reset_index(levels) if levels else frame).reset_index(drop=True)
    frame.index += 1
    return Table(frame, str(path), form, notes, holds_text=False)


def _grid(rows: Iterable[Row], dtype: str, path: Path) -> pd.DataFrame:
    """A cell past the end of its line is NA, and an empty one is ""."""
    blocks, count, width, remaining = [], -_BLOCK_ROWS, 0, iter(rows)
    while block := dict(islice(remaining, _BLOCK_ROWS)):
        count += sum(map(any, block.values()))
        check_size(path, count, width := max(width, *map(len, block.values())))
        padded = [c if len(c) == width else c + [None] * (width - len(c)) for c in block.values()]
        blocks.append(pd.DataFrame(padded, index=list(block), dtype=dtype))
    return pd.concat(blocks) if blocks else pd.DataFrame()
