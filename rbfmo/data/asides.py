"""Rows among the data that are none. A word alone never proves it: Max may be a name."""

import re
from collections.abc import Collection

import pandas as pd

from rbfmo.arrays import Mask
from rbfmo.data.cells import folded
from rbfmo.data.patterns import MISSING_NUMBER, as_cells, is_among, is_value, matches, sample
from rbfmo.data.table import Expected
from rbfmo.errors import UserError

_MAX_REMARKS = 50
_SUMMARIES = {
    "sum": r"(?:.* )?(?:sub-?)?totals?\b.*|sum|(?:zwischen)?summe|gesamt",
    "mean": "mean|average|avg|mittelwert",
    "std": r"sd|std|st(?:andard|d)?\.? ?dev\w*",
    "median": "median",
    "min": "min(?:imum)?",
    "max": "max(?:imum)?",
    "count": "count",
}
_PROOFS = {"sum", "mean", "std"}  # any row may happen to hold the others


def comments(text: pd.DataFrame, lengths: pd.Series) -> tuple[Mask, Mask]:
    """The rows that start with # and are no data; and those of them that could be the header."""
    hashed = matches(text[0], r"(?s:#.*)") & ~matches(text[0], r"#n/a|#[a-z/0]+[!?]")
    if not hashed.any():
        return hashed, hashed
    plain = text[hashed if hashed.all() else ~hashed]
    length = lengths[plain.index].mode().max()
    rows = text[hashed]
    whole = (lengths[rows.index] == length) & ((rows != "").sum(axis=1) > (length > 1))
    valued = _has_value(rows) | (not _has_value(sample(plain, 300)).any())
    # A label such as #12 or #ff0000 needs a column of text, and has no space after its #.
    label = ~matches(rows[0], r"(?s:#+\s.*)") | (2 * whole.sum() > len(text))
    is_data = whole & valued & label & (is_value(sample(plain[0])).mean() <= 0.5)
    return text.index.isin(rows.index[~is_data]), text.index.isin(
        rows.index[whole & ~_has_value(rows)]
    )


def remarks(
    body: pd.DataFrame, numeric: Mask, short: pd.Series, empty: pd.Index, expected: Expected
) -> list[int]:
    """Closing rows of prose: in columns of numbers, or alone on a short line or below a gap."""
    found: list[int] = []
    last = body.iloc[1:].iloc[-_MAX_REMARKS:]
    apart = last.index[last.index > empty[empty > body.index.min()].min()]
    for row in last.index[::-1]:
        cells = as_cells(last.loc[row])
        values = is_value(cells)
        words = ~values & ~is_among(cells, MISSING_NUMBER)
        prose = re.search(r"[\s:`]", " ".join(cells[words])) or row in apart
        misplaced = words[numeric].sum() > values.sum()
        misplaced = misplaced and not _has_usual_words(body, row, words)
        alone = (cells != "").sum() == 1 and (
            short[row] or (row in apart and " " in "".join(cells))
        )
        if not (prose and (misplaced or (alone and words.any()))) or _has_label(
            cells, expected.labels
        ):
            break
        found.insert(0, row)
    return found


def refuse_doubtful_end(
    body: pd.DataFrame, numeric: Mask, short: pd.Series, empty: pd.Index, source: str
) -> None:
    """A last line of prose with a separator in it, such as `Source: census, 2024`."""
    if len(body) > 1 and short[row := body.index[-1]] and not short[body.index[0]]:
        cells = as_cells(body.loc[row])
        prose = matches(cells, r".*[^\W\d]\S*\s.*") & ~is_value(cells)
        if prose.any() and (row - 1 in empty or prose[numeric].any() or ": " in cells.iloc[0]):
            raise UserError(
                f"{source}, row {row}: this could be data with gaps, or a closing remark. Set "
                "data.footer to the number of closing rows that are no data (0 if all are)"
            )


def totals(body: pd.DataFrame, numeric: Mask, expected: Expected, source: str) -> list[int]:
    """Rows whose label names a summary, and whose numbers or place show that they are one."""
    kinds, labels = pd.Series("", body.index), pd.Series("", body.index)
    misplaced = pd.Series(False, body.index)
    for column in dict.fromkeys([*body.columns[~numeric][:1], *body.columns[:2][::-1]]):
        cells = body[column][matches(body[column], *(rf"(?:{p})\W?" for p in _SUMMARIES.values()))]
        cells = cells[[folded(cell) not in expected.labels for cell in cells]]
        for kind, pattern in _SUMMARIES.items():
            kinds[cells.index[matches(cells, rf"(?:{pattern})\W?")]] = kind
        labels[cells.index], misplaced[cells.index] = cells, numeric[column]
    if not (named := kinds != "").any():
        return []
    proven = misplaced | _adds_up(body.loc[:, numeric], kinds)
    # A label that recurs, and seldom adds up, is a category.
    share = proven[named].groupby(kinds[named]).transform("mean")
    proven, sums = proven[named] & (share >= 0.5), kinds[named] == "sum"
    closing = (sums.sum() == 1) & (sums.index == body.index[-1]) & (len(body) > 2)
    certain = (misplaced[named] | kinds[named].isin(_PROOFS))[proven].any()
    doubtful = (proven & (not certain)) | (sums & ~proven & ((share >= 0.5) | closing))
    if doubtful.any():
        row = doubtful.idxmax()
        raise UserError(
            f"{source}, row {row}: {labels[row]!r} could be data, or a summary of the rows above. "
            "Set data.footer to the number of closing rows that are no data (0 if all are), "
            "or delete the row"
        )
    return proven.index[proven].tolist()


def _adds_up(cells: pd.DataFrame, kinds: pd.Series) -> pd.Series:
    """Whether each row holds the summary that it names, of all rows above or since the last."""
    proven, is_data = pd.Series(False, kinds.index), kinds == ""
    part = (kinds == "sum").cumsum().shift(fill_value=0)
    for mark in ".,":
        digits = {n: c.str.replace(f"[^-0-9eE{mark}]", "", regex=True) for n, c in cells.items()}
        numbers = pd.DataFrame(
            {n: pd.to_numeric(c.str.replace(",", "."), errors="coerce") for n, c in digits.items()},
            cells.index,
            dtype=float,
        )
        data = numbers.where(is_data, axis=0)
        for sums in (data.fillna(0).cumsum(), data.fillna(0).groupby(part).cumsum()):
            close = ((numbers - sums).abs() <= 1e-3 * sums.abs()) & (sums != 0)
            proven |= (kinds == "sum") & close.any(axis=1) & (is_data.cumsum() > 1)
        for kind in set(kinds) - {"", "sum"}:
            close = (numbers - (figure := data.agg(kind))).abs() <= 0.01 * figure.abs()
            every = (close | numbers.isna()).all(axis=1) & close.any(axis=1)
            proven |= (kinds == kind) & every & (is_data[::-1].cumsum() == 0) & (is_data.sum() > 4)
    return proven


def _has_usual_words(body: pd.DataFrame, row: int, words: Mask) -> bool:
    """Whether most of a row's words are also in rows that have a number, in the same columns.

    It is then data, and a word among its numbers ends a scale, such as 2, 4 and `more`.
    """
    others = body.drop(row)
    alike = (others[others[column] == word] for column, word in body.loc[row, words].items())
    usual = [len(rows) and _has_value(sample(rows, 300)).any() for rows in alike]
    return bool(2 * sum(usual) > len(usual))


def _has_value(rows: pd.DataFrame) -> Mask:
    values = is_value(as_cells(rows.to_numpy(object).ravel())).reshape(rows.shape)
    return values.sum(axis=1) > 0


def _has_label(cells: pd.Series, labels: Collection[str]) -> bool:
    return any(folded(cell) in labels for cell in cells)
