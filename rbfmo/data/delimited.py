"""Splitting a text file into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from bs4.dammit import UnicodeDammit

from rbfmo.data.limits import check_size
from rbfmo.errors import UserError

Row = tuple[int, list[str]]  # the line number, and the cells

# In order of preference. Commas come late, because they also occur inside numbers.
_SEPARATORS = {"tab": "\t", ";": ";", "|": "|", ",": ",", "space": " "}
_SAMPLE_LINES = 300
_NAME_ALONE, _ONE_NUMBER = re.compile(r"[^\W\d][^,]*"), re.compile(r"-?\d+(,\d+)?\s*")
_SEVERAL_NUMBERS = re.compile(r"[-+\d.,eE]+(\s+[-+\d.,eE?]+)+")
_SPACED_THOUSANDS = re.compile(r"[-+]?\d{1,3}(\s\d{3})+([.,]\d+)?")


def read_lines(path: Path, encoding: str | None) -> list[str]:
    content = path.read_bytes()
    check_size(str(path), max(content.count(b"\n"), content.count(b"\r")) - _SAMPLE_LINES, 1)
    # A fixed order, after any byte-order mark: guessing by statistics misreads short UTF-8 files.
    decoded = UnicodeDammit(
        content, [encoding] if encoding else [], user_encodings=["utf-8", "cp1252"]
    )
    text = decoded.unicode_markup
    if text is None or "\0" in text:
        raise UserError(
            f"{path} is not text, or holds NUL bytes; set data.encoding, or save it as CSV"
        )
    return io.StringIO(text.removesuffix("\x1a"), newline="").readlines()


def find_separator(lines: Sequence[str]) -> str:
    """Choose the separator that gives the most lines one and the same width."""
    sample = list(islice((line[:100_000] for line in lines if line.strip()), _SAMPLE_LINES))
    if sample and _NAME_ALONE.fullmatch(sample[0]) and all(map(_ONE_NUMBER.fullmatch, sample[1:])):
        return "tab"  # one column, whose commas are decimal
    agreeing, packed = {}, set()
    for separator in _SEPARATORS:
        rows: list[list[str]] = [next(_reader([line], separator), []) for line in sample]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        agreeing[separator] = max(widths.values(), default=0)
        if 2 * sum(any(_is_packed(cell, separator) for cell in row) for row in rows) > len(rows):
            packed.add(separator)
    spaced = agreeing["space"] >= 0.9 * len(sample)
    usable = [name for name in _SEPARATORS if not (spaced and name in packed)]
    # Spaces are in most text, so they separate only where nothing else does on most lines.
    marks = [name for name in usable if name != "space" and 2 * agreeing[name] > len(sample)]
    if marks:
        return max(marks, key=agreeing.__getitem__)
    best = max(usable, key=agreeing.__getitem__)
    return best if 2 * agreeing[best] >= len(sample) else "tab"  # no separator: a single column


def split_lines(lines: Sequence[str], separator: str, source: str) -> Iterator[Row]:
    reader = _reader(lines, separator)
    first = 0
    try:
        for cells in reader:
            if reader.line_num > first + 1:  # a quoted line break, or a quote that never closes
                list(csv.reader(lines[first : reader.line_num], reader.dialect, strict=True))
            yield first + 1, cells
            first = reader.line_num
    except csv.Error as error:
        raise UserError(
            f"{source}, row {first + 1}: a quotation mark is not closed ({error})"
        ) from None


def _reader(lines: Sequence[str], separator: str) -> Any:
    if separator == "space":
        lines = [line.replace("\t", " ").strip().removeprefix("# ") for line in lines]
    return csv.reader(lines, delimiter=_SEPARATORS[separator], skipinitialspace=True)


def _is_packed(cell: str, separator: str) -> bool:
    """Whether a cell is really several, as when a file aligned with spaces also has a tab."""
    cell = cell.strip()
    numbers = _SEVERAL_NUMBERS.fullmatch(cell) and not _SPACED_THOUSANDS.fullmatch(cell)
    return separator != "space" and bool(numbers or (separator == "tab" and "  " in cell))
