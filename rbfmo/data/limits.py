"""The largest input that is accepted."""

from rbfmo.errors import UserError

MAX_BYTES = 500_000_000  # once unpacked
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 50_000_000
MAX_CATEGORIES = 1_000
MAX_CLASSES = 50
MIN_ROWS = 10


def check_size(source: object, rows: int = 0, columns: int = 0, size: int = 0) -> None:
    for count, limit, what in (
        (size / 10**6, MAX_BYTES // 10**6, "MB, unpacked"),
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise UserError(
                f"{source} has more than the limit of {limit:,} {what}; use a part of it"
            )
