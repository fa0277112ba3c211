"""The one reader, for training, testing and `predict`."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from rbfmo.data.delimited import Row, find_separator, read_lines, split_lines
from rbfmo.data.limits import MAX_BYTES, check_size
from rbfmo.data.outline import Outline
from rbfmo.data.table import Expected, FileFormat, Table, folded, name_key
from rbfmo.errors import UserError

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")
_BLOCK_ROWS = 10_000  # text is packed block by block: as Python strings it is ten times the size
_PREAMBLE_ROWS = 300


def read_table(path: str | Path, form: FileFormat, expected: Expected) -> Table:
    path = Path(path).expanduser()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(
                f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB; use a part of it"
            )
        if path.suffix.lower() in _PARQUET:
            return _read_parquet(path, form)
        separator = None
        if path.suffix.lower() in _WORKBOOKS:
            rows = _sheet_rows(path, form.sheet, expected.names)
        else:
            lines = read_lines(path, form.encoding)
            separator = form.separator or find_separator(lines)
            rows = split_lines(lines, separator, str(path))
        outline = Outline(
            _grid(rows, str(path)), form, expected, str(path), aligned=separator == "space"
        )
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror or error}") from None
    except (CalamineError, pyarrow.ArrowException) as error:
        raise UserError(f"{path} is damaged, or is not a {path.suffix} file: {error}") from None
    # Semicolons are the mark of countries that write 1.234 for a thousand and more.
    usual_decimal = None if separator == ";" else "."
    return Table(
        outline.body, str(path), form, outline.notes, outline.named, usual_decimal=usual_decimal
    )


def _read_parquet(path: Path, form: FileFormat) -> Table:
    with pyarrow.parquet.ParquetFile(path) as file:
        check_size(str(path), file.metadata.num_rows, file.metadata.num_columns)
        frame = file.read().to_pandas()
    frame = frame.reset_index(drop=not any(frame.index.names)).rename(columns=str)
    frame.index += 1
    return Table(frame.dropna(how="all"), str(path), form)


def _sheet_rows(path: Path, wanted: str | None, expected: Collection[str]) -> Iterator[Row]:
    with CalamineWorkbook.from_path(path) as book:
        names = [
            sheet.name
            for sheet in book.sheets_metadata
            if (
                folded(sheet.name) == folded(wanted)
                if wanted
                else sheet.visible == SheetVisibleEnum.Visible
            )
        ]
        if not names:
            raise UserError(
                f"data.sheet: {path} has no sheet {wanted!r}; allowed: {book.sheet_names}"
            )
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    sheets = [sheet for sheet in sheets if sheet.height]
    if len(sheets) > 1:
        keys = set(map(name_key, expected))
        sheets = [
            sheet
            for sheet in sheets
            if keys
            <= {name_key(cell) for row in sheet.to_python(nrows=_PREAMBLE_ROWS) for cell in row}
        ] or sheets
    if len(sheets) > 1:
        options = [sheet.name for sheet in sheets]
        raise UserError(f"{path} has several sheets; choose with data.sheet, from {options}")
    for sheet in sheets:
        check_size(str(path), sheet.height - _PREAMBLE_ROWS, sheet.width)
        for number, row in enumerate(sheet.to_python(skip_empty_area=False), start=1):
            yield number, [_cell_text(cell) for cell in row]


def _cell_text(cell: Any) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _grid(rows: Iterable[Row], source: str) -> pd.DataFrame:
    blocks, count, remaining = [], 0, iter(rows)
    while block := dict(islice(remaining, _BLOCK_ROWS)):
        count += len(block)
        width = max(map(len, block.values()))
        check_size(source, count - _PREAMBLE_ROWS, width)
        padded = [[*cells, *[None] * (width - len(cells))] for cells in block.values()]
        frame = pd.DataFrame(padded, index=list(block), dtype="string[pyarrow]")
        blocks.append(frame.apply(lambda column: column.str.strip()) if frame.shape[1] else frame)
    return pd.concat(blocks) if blocks else pd.DataFrame()
