"""The cells of a spreadsheet, with their types."""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from rbfmo.data.cells import folded, name_key
from rbfmo.data.delimited import Row
from rbfmo.data.limits import check_size
from rbfmo.errors import UserError

_HEADER_ROWS = 300


def sheet_rows(path: Path, wanted: str | None, expected: Collection[str]) -> Iterator[Row]:
    """Those of the wanted sheet, or else of the only one that has the expected names."""
    keys, sheets, faults = set(map(name_key, expected)), [], []
    parts = _parts(path)
    with CalamineWorkbook.from_path(path) as book:
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        names = [n for n in book.sheet_names if folded(n) == folded(wanted)] if wanted else visible
        if not names:
            raise UserError(
                f"data.sheet: {path} has no sheet {wanted!r}; allowed: {book.sheet_names}"
            )
        for name in names:
            try:
                if name in parts:
                    with ZipFile(path) as archive, archive.open(parts[name]) as xml:
                        check_size(path, size=archive.getinfo(parts[name]).file_size)
                        _check_extent(xml, f"{path}, sheet {name!r},")
                sheets.append(book.get_sheet_by_name(name, load_merged_cells=False))
            except (UserError, CalamineError) as error:  # it may not be the sheet that is needed
                faults.append(error)
    sheets = [sheet for sheet in sheets if sheet.height]
    fitting = [sheet for sheet in sheets if keys <= _names(sheet)]
    if faults and not fitting:
        raise faults[0]
    if len(sheets := fitting or sheets) > 1:
        options = [sheet.name for sheet in sheets]
        raise UserError(f"{path} has several sheets; choose with data.sheet, from {options}")
    for sheet in sheets:
        check_size(path, sheet.height - 1, sheet.width)
        for number, row in enumerate(sheet.iter_rows(), start=1):
            yield number, [int(c) if type(c) is float and c.is_integer() else c for c in row]


def _names(sheet: CalamineSheet) -> set[str]:
    return {name_key(cell) for row in islice(sheet.iter_rows(), _HEADER_ROWS) for cell in row}


def _parts(path: Path) -> dict[str, str]:
    """Where each sheet of an .xlsx is. Whatever is loaded with the workbook itself must fit."""
    if not is_zipfile(path):
        return {}
    with ZipFile(path) as archive:
        parts = {}
        if "xl/workbook.xml" in archive.namelist():
            links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            files = {link.get("Id"): link.attrib["Target"].removeprefix("/xl/") for link in links}
            for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(
                ".//{*}sheet"
            ):
                link = next(value for key, value in sheet.attrib.items() if key.endswith("}id"))
                parts[sheet.attrib["name"]] = f"xl/{files[link]}"
        others = (part for part in archive.infolist() if part.filename not in parts.values())
        check_size(path, size=sum(part.file_size for part in others))
    return parts


def _check_extent(xml: IO[bytes], source: str) -> None:
    """calamine fills the whole rectangle up to the last cell, and aborts if memory runs out."""
    rows, columns, rest = 0, 26, b""
    while block := xml.read(2**23):
        cells = rest + block
        rest = cells[-999:]
        for letters in set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^/>]*><[vif]', cells)):
            columns = max(columns, sum((c - 64) * 26**n for n, c in enumerate(letters[::-1])))
        if (value := max(cells.rfind(b"</v>"), cells.rfind(b"</is>"))) >= 0:
            last = re.match(rb'<c r="[A-Z]+(\d+)', cells[cells.rfind(b"<c ", 0, value) :][:30])
            rows = int(last[1]) if last else rows + cells.count(b"</row>")
        check_size(source, rows - 1, columns)
