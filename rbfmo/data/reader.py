"""The one reader, for training, testing and `predict`."""

import lzma
import zlib
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import pandas as pd
import pyarrow
import pyarrow.parquet
from python_calamine import CalamineError

from rbfmo.data.delimited import Row, find_separator, read_lines, split_lines
from rbfmo.data.limits import check_size
from rbfmo.data.outline import find_table, refuse_repeated
from rbfmo.data.table import Expected, FileFormat, Table
from rbfmo.data.workbook import sheet_rows
from rbfmo.errors import UserError

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_DAMAGE = (CalamineError, pyarrow.ArrowException, BadZipFile, ParseError, KeyError, EOFError)
_BLOCK_ROWS = 10_000  # text is packed block by block: as Python strings it is ten times the size


def read_table(path: str | Path, form: FileFormat, expected: Expected) -> Table:
    path = Path(path).expanduser()
    try:
        check_size(path, size=path.stat().st_size)
        if path.suffix.lower() in (".parquet", ".pq"):
            return _read_parquet(path, form)
        if path.suffix.lower() in _WORKBOOKS:
            grid = _grid(sheet_rows(path, form.sheet, expected.names), "object", path)
            return find_table(Table(grid, str(path), form), expected)
        lines = read_lines(path, form.encoding)
        start = form.first_row or (form.header if type(form.header) is int else 1)
        separator = form.separator or find_separator(lines, start)
        grid = _grid(split_lines(lines, separator, path), "string[pyarrow]", path)
        table = Table(grid, str(path), form, semicolons=separator == ";")
        return find_table(table, expected, aligned=separator == "space")
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror or error}") from None
    except (*_DAMAGE, zlib.error, lzma.LZMAError) as error:
        raise UserError(f"{path} is damaged, or is not a {path.suffix} file: {error}") from None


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
        padded = [[*cells, *[None] * (width - len(cells))] for cells in block.values()]
        blocks.append(pd.DataFrame(padded, index=list(block), dtype=dtype))
    return pd.concat(blocks) if blocks else pd.DataFrame()
