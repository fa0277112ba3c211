"""A workbook's input cells, and the formulas that read them as the schema says."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from xlsxwriter.utility import xl_range_abs

from rbfmo.data.columns import Column

_EPOCH = 25_569  # Excel's number for 1970-01-01
_MARCH_1900 = 61  # before it, spreadsheets disagree on the days
_GAP = -1  # the code of a mark for a missing cell
# What Excel would take for a reference, such as x1 or R2C3, or for a truth value.
_RESERVED = re.compile(r"[a-z]{1,3}\d+|(r\d*)?(c\d*)?|[rc]\d.*|true|false", re.IGNORECASE)


class Labels(NamedTuple):
    """Ranges on the sheet Labels."""

    categories: str  # as they are offered
    texts: str  # every spelling that is known
    codes: str


def cell_names(texts: Sequence[str]) -> list[str]:
    """Names that Excel allows, as near to these as can be, and all different."""
    names: dict[str, str] = {}
    for text in texts:
        letters = (
            c if c.isalpha() or c in "0123456789" else " "
            for c in unicodedata.normalize("NFKC", text)
        )
        name = "_".join("".join(letters).split())[:60]
        name = f"_{name}" if _RESERVED.fullmatch(name) or name[0].isdigit() else name
        while name == "_" or name.casefold() in names:
            name += "_"
        names[name.casefold()] = name
    return list(names.values())


def write_labels(sheet: Any, columns: Sequence[Column]) -> Iterator[Labels]:
    """Texts stand in cells, and never in a formula."""
    row = 0
    for column in columns:
        known = {
            **column.labels,
            **{gap: _GAP for gap in ("", *column.gaps) if gap not in column.labels},
        }
        first = row
        for row, (text, code) in enumerate(known.items(), start=first):
            sheet.write_string(row, 0, column.name)
            if text:
                sheet.write_string(row, 1, text)
            sheet.write_number(row, 2, code)
        last_category = first + max(len(column.categories) - 1, 0)
        ranges = ((last_category, 1), (row, 1), (row, 2))
        yield Labels(*(f"Labels!{xl_range_abs(first, n, last, n)}" for last, n in ranges))
        row += 1


@dataclass(frozen=True)
class Entry:
    """One input's row on the sheet Model."""

    row: int
    column: Column
    name: str
    labels: Labels

    def write(self, book: Any, sheet: Any, example: float) -> None:
        column, row = self.column, self.row
        style = {"bg_color": "#FFF2CC", "border": 1, "border_color": "#BFBFBF", "align": "right"}
        sheet.write_string(row, 0, column.name)
        if column.kind == "text":
            text = "" if math.isnan(example) else column.categories[int(example)]
            sheet.write_string(row, 1, text, book.add_format(style | {"num_format": "@"}))
            choices = {"validate": "list", "source": f"={self.labels.categories}"}
            sheet.data_validation(row, 1, row, 1, choices | {"show_error": False})
            sheet.write_string(row, 3, f"{len(column.categories)} categories")
        else:
            form = (
                "yyyy-mm-dd" if column.kind == "date" else "0.0%" if column.percent else "General"
            )
            number = None if math.isnan(example) else example + self._shift
            sheet.write(row, 1, number, book.add_format(style | {"num_format": form}))
            sheet.write_string(
                row, 3, " to ".join(column.text(end or 0.0) for end in (column.low, column.high))
            )
        sheet.write_string(row, 4, self.name)
        book.define_name(self.name, f"=Model!$B${row + 1}")

    def lookup(self) -> str:
        """The code of the cell's text, or an error. `MATCH` on the text would heed * and ?."""
        fold = 'TRIM({}&"")' if self.column.exact else 'LOWER(TRIM({}&""))'
        same = f"EXACT({fold.format(self.labels.texts)},{fold.format(self.name)})"
        return f"SUMPRODUCT({same}*{self.labels.codes})/SUMPRODUCT({same}*1)"

    def value(self, code: str) -> str:
        """A number, days since 1970 or a code. It is #N/A if missing, and text if unreadable."""
        column = self.column
        blank = repr(column.flag[0]) if column.flag and column.ticks else "NA()"
        known = f"IF({code}={_GAP},{blank},{code})"
        if column.kind == "text":
            return f"IF(ISERROR({code}),NA(),{known})"
        number = f"{self.name}-{self._shift}" if self._shift else self.name
        for wild in column.missing:
            number = f"IF({self.name}={wild!r},NA(),{number})"
        if self._shift:
            number = f'IF({self.name}<{_MARCH_1900},"?",{number})'
        return f'IF(ISNUMBER({self.name}),{number},IF(ISERROR({code}),"?",{known}))'

    def warning(self, code: str, value: str) -> str:
        column = self.column
        if column.kind == "text":
            return f'IF(ISERROR({code}),"unseen category",IF(ISERROR({value}),"missing",""))'
        beyond = f"OR({value}<{column.low or 0!r},{value}>{column.high or 0!r})"
        outside = f'IF({beyond},"outside training range","")'
        return f'IF(ISERROR({value}),"missing",IF(ISTEXT({value}),"not a {column.kind}",{outside}))'

    @property
    def _shift(self) -> int:
        return _EPOCH * (self.column.kind == "date")
