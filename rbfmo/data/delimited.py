"""Splitting a text file into cells."""

import bz2
import csv
import gzip
import lzma
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from rbfmo.data.limits import MAX_BYTES, MAX_ROWS, check_size
from rbfmo.data.patterns import as_cells, is_value
from rbfmo.errors import UserError

Row = tuple[int, list[Any]]  # its number, and its cells

# In order of preference. Commas come late, because they also occur inside numbers.
_SEPARATORS = {"tab": "\t", ";": ";", "|": "|", ",": ",", "space": " "}
_SAMPLE_LINES, _MAX_LINES = 300, 10 * MAX_ROWS
_NAME_ALONE, _ONE_NUMBER = re.compile(r"[^\W\d][^,]*"), re.compile(r"-?\d+(,\d+)?\s*")
_SEVERAL_NUMBERS = re.compile(r"[-+\d.,eE]+(\s+[-+\d.,eE?]+)+")
_SPACED_THOUSANDS = re.compile(r"[-+]?\d{1,3}(\s\d{3})+([.,]\d+)?")


def _unzip(path: Path, _: str) -> IO[bytes]:
    with ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not re.search("/$|^__MACOSX", name)]
        if len(names) != 1:
            raise UserError(f"{path} holds {len(names)} files; unpack the one with the table")
        return archive.open(names[0])


_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": _unzip}


def read_lines(path: Path, encoding: str | None) -> list[str]:
    with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    check_size(path, size=len(content))
    likely = "utf-16" if b"\0" in content[:99] else "cp1252 (Western Windows) or cp1251 (Cyrillic)"
    advice = f"Correct it, or set data.encoding, perhaps to {likely}"
    try:
        text = content.decode(encoding or "utf-8").removeprefix("\ufeff").removesuffix("\x1a")
    except UnicodeDecodeError as error:
        line = 1 + max(content.count(end, 0, error.start) for end in (b"\n", b"\r"))
        raise UserError(f"{path}, line {line}: is not text in {error.encoding}. {advice}") from None
    if (nul := text.find("\0")) >= 0:
        line = 1 + text.count("\n", 0, nul)
        raise UserError(f"{path}, line {line}: holds a NUL, which is not text. {advice}")
    lines = re.sub("\r(?!\n)", "\n", text).split("\n", _MAX_LINES)
    check_size(path, len(lines) // 10)
    return lines


def find_separator(lines: Sequence[str], first_row: int) -> str:
    """Choose the separator that gives the most rows one and the same width."""
    sample = _sample(lines, first_row)
    if sample and _NAME_ALONE.fullmatch(sample[0]) and all(map(_ONE_NUMBER.fullmatch, sample[1:])):
        return "tab"  # one column, whose commas are decimal
    share, packed = {}, set()
    for separator in _SEPARATORS:
        rows = _split_sample(sample, separator)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        share[separator] = max(widths.values(), default=0) / max(len(rows), 1)
        if 2 * sum(any(_is_packed(cell, separator) for cell in row) for row in rows) > len(rows):
            packed.add(separator)
    usable = [name for name in _SEPARATORS if not (share["space"] >= 0.9 and name in packed)]
    # Spaces are in most text, so they separate only where nothing else does in most rows.
    marks = [name for name in usable if name != "space" and share[name] > 0.5]
    best = max(marks or usable, key=share.__getitem__)
    return best if share[best] >= 0.5 else "tab"  # no separator: a single column


def row_starts(lines: Sequence[str], separator: str, source: Path) -> list[int]:
    """The lines on which a row begins. Splitting a table that is too large would take a minute."""
    widths = Counter(map(len, _split_sample(_sample(lines, 1), separator)))
    starts, quoted = [], False
    for number, line in enumerate(lines):
        if not (quoted or line.isspace() or line[:1] in "#"):
            starts.append(number)
        quoted ^= '"' in line and line.count('"') % 2 == 1
    check_size(source, len(starts) - 1, max(widths, key=widths.__getitem__, default=0))
    return starts


def thinned(lines: Sequence[str], starts: Sequence[int], step: int) -> list[str]:
    """The top of a file as it is, and then one row in every `step`."""
    rows = range(_SAMPLE_LINES, len(starts) - 1, step)
    return [
        *lines[: starts[_SAMPLE_LINES]],
        *(line for row in rows for line in lines[starts[row] : starts[row + 1]]),
    ]


def split_lines(lines: Sequence[str], separator: str, source: Path) -> Iterator[Row]:
    reader, first = _reader(lines, separator), 0
    try:
        for cells in reader:
            if reader.line_num > first + 1:  # a quoted line break, or a quote that never closes
                _check_quoted(lines[first : reader.line_num], separator, len(cells))
            yield first + 1, cells
            first = reader.line_num
    except csv.Error as error:
        raise UserError(
            f"{source}, row {first + 1}: a quotation mark is not closed ({error})"
        ) from None


def _check_quoted(lines: Sequence[str], separator: str, width: int) -> None:
    """Two stray marks, as for inches or "ditto", would make one cell of the rows between them."""
    list(_reader(lines, separator, strict=True))
    bare = (line.replace('"', "") for line in lines[:_SAMPLE_LINES] if line.strip())
    rows = [[cell.strip() for cell in row] for row in _reader(bare, separator)]
    if len(rows) > 1 and all(len(row) == width for row in rows):
        numbers = is_value(as_cells([cell for row in rows for cell in row])).reshape(-1, width)
        if width > 1 and (numbers.mean(axis=0) > 0.5).any():
            raise csv.Error(f"it takes in {len(lines)} lines that each read as a row; remove it")


def _sample(lines: Sequence[str], first_row: int) -> list[str]:
    filled = (line[:100_000] for line in islice(lines, first_row - 1, None) if line.strip())
    start = list(islice(filled, 10 * _SAMPLE_LINES))
    return ([line for line in start if not re.match(r"\s*#(\s|$)", line)] or start)[:_SAMPLE_LINES]


def _split_sample(sample: Sequence[str], separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # a quote that never closes, under a wrong separator
        rows.extend(_reader(sample, separator))
    return rows


def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> Any:
    if separator == "space":  # a no-break space keeps a comment's # with its first word
        lines = (re.sub("^# +", "#\xa0", line.replace("\t", " ").strip()) for line in lines)
    ended = (f"{line}\n" for line in lines)
    return csv.reader(ended, delimiter=_SEPARATORS[separator], skipinitialspace=True, strict=strict)


def _is_packed(cell: str, separator: str) -> bool:
    """Whether a cell is really several, as when a file aligned with spaces also has a tab."""
    cell = cell.strip()
    numbers = _SEVERAL_NUMBERS.fullmatch(cell) and not _SPACED_THOUSANDS.fullmatch(cell)
    return separator != "space" and bool(numbers or (separator == "tab" and "  " in cell))
