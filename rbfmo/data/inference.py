"""Deciding, once and in training, what a column is and how it is written."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api import types

from rbfmo.arrays import Array
from rbfmo.data.cells import DATE, DURATION, UNSEEN, category_key, spelling
from rbfmo.data.columns import NO, YES, Column, Kind
from rbfmo.data.encoding import encode_column
from rbfmo.data.patterns import (
    Cells,
    as_cells,
    as_numbers,
    as_text,
    is_among,
    is_value,
    matches,
    sample,
)
from rbfmo.data.screening import FEW_LABELS, too_varied
from rbfmo.data.styles import OTHER, date_layouts, date_style, reads_two_ways, shown_decimal
from rbfmo.data.table import Table
from rbfmo.errors import UserError


def infer_kind(table: Table, name: str) -> Kind:
    series = table.frame[name]
    if types.is_datetime64_any_dtype(series):
        return "date"
    if types.is_bool_dtype(series) or isinstance(series.dtype, pd.CategoricalDtype):
        return "text"
    if types.is_numeric_dtype(series):
        return "number"
    every = as_cells(series)
    present = ~is_among(every, Column(name, "number", marks=_marks(table)).gaps)
    if not present.any():
        return "number" if is_among(every, Column(name, "text").gaps).all() else "text"
    distinct, cells = every[present].nunique(), sample(every[present])
    typed = ~np.isnan(sample(pd.Series(table.typed(name)[present])).to_numpy())
    values = is_value(cells) | typed
    words, few = int((~values).sum()), distinct <= min(FEW_LABELS, present.sum() / 4)
    # A scale such as 2, 3, 4, "more" has few labels, and uses its words often.
    if 2 * words > len(cells) or (few and words >= max(3, 0.05 * len(cells))):
        return "text"
    if words and _yes_and_no(set(map(category_key, cells.unique()))):
        return "text"
    if 2 * matches(cells, *DATE).sum() > values.sum():
        return "date"
    if 2 * typed.sum() > len(cells):
        return "number"
    if not table.holds_text and not too_varied(distinct, int(present.sum())):
        return "number" if matches(cells, r".*\d:\d\d:\d\d.*").all() else "text"
    return "text" if distinct <= FEW_LABELS and _are_codes(cells) else "number"


def _are_codes(cells: Cells) -> bool:
    """Such as 01 beside 1, 2.1 beside 2.10, or 1:10 and 1:20, each of them in several rows."""
    labels = pd.Series(
        [k for k, n in Counter(map(category_key, cells)).items() if n > 1], dtype=str
    )
    if len(labels) and matches(cells, *DURATION).all():
        return not matches(cells, r".*:.*:.*|.*pt.*|.*dt.*").any()
    return bool(as_numbers(labels).duplicated().any())


def learn_column(
    table: Table, name: str, kind: Kind, order: Sequence[str] = (), *, exact: bool = False
) -> tuple[Column, Array]:
    """Describe a training column, and return its values."""
    marks = _marks(table)
    column = Column(name, kind, marks=marks or () if exact else marks, exact=exact)
    column = replace(column, heading=table.headings.get(name))
    if kind == "text":
        column = _with_labels(table, column, order)
    elif not types.is_datetime64_any_dtype(table.frame[name]):
        column = _with_style(table, column)
    values = encode_column(table, name, column, strict=True)
    if kind == "text" and (values == UNSEEN).any():
        row = table.frame.index[np.argmax(values == UNSEEN)]
        raise table.bad_cell(name, row, "is not listed in data.ordered")
    if kind == "number" and (seen := set(np.unique(values[~np.isnan(values)])[:3])) <= {0, 1}:
        ticks = seen == {1} and _blank_is_no(table, name)
        column = replace(column, flag=(0.0, 1.0), ticks=ticks)
        values = np.nan_to_num(values) if ticks else values
    return column, values


def _marks(table: Table) -> tuple[str, ...] | None:
    return None if table.format.missing is None else tuple(table.format.missing)


def _with_style(table: Table, column: Column) -> Column:
    texts = table.untyped(column.name)
    gaps = is_among(cells := texts.str.strip(), column.gaps)
    seen = sorted(texts[gaps].str.strip(" ").unique())
    column, cells = replace(column, spellings=tuple((gap, None) for gap in seen)), cells[~gaps]
    if column.kind == "date":
        style = date_style(cells)
        orders = (table.format.dayfirst, style.dayfirst, style.usual)
        dayfirst = next((order for order in orders if order is not None), None)
        layouts = date_layouts(cells, dayfirst)
        return replace(column, dayfirst=dayfirst, short_years=style.short_years, layouts=layouts)
    decimal = table.format.decimal_mark or shown_decimal(table, cells)
    if decimal is None and (unclear := reads_two_ways(cells)).any():
        commas = unclear & cells.str.contains(",", regex=False).to_numpy(bool)
        if table.semicolons or commas.any():
            row = cells.index[np.argmax(commas if commas.any() else unclear)]
            fault = "could have decimals or thousands; set data.decimal=point or comma"
            raise table.bad_cell(column.name, row, fault)
        decimal = "."
    grouped = decimal and cells.str.contains(OTHER[decimal], regex=False).any()
    percents = int(cells.str.contains("%", regex=False).sum())
    return replace(
        column,
        missing=table.format.missing_numbers,
        decimal=decimal,
        thousands=OTHER[decimal] if decimal and grouped else None,
        percent=2 * percents > (cells != "0").sum() if len(cells) else None,
    )


def _with_labels(table: Table, column: Column, order: Sequence[str]) -> Column:
    """Each category once, in its commonest spelling, in an order that ignores the rows'."""
    series, gaps = table.frame[column.name], column.convention.marks
    if not order and isinstance(series.dtype, pd.CategoricalDtype) and series.dtype.ordered:
        order = [str(label) for label in series.dtype.categories]
    counts = as_text(series).str.strip(" ").value_counts().sort_index()
    keys = {text: category_key(text, column.exact) for text in counts.index}
    listed = [category_key(label, column.exact) for label in order]
    if len(set(listed)) < len(listed):
        raise UserError(f"the categories {list(order)} repeat, if case and spaces are ignored")
    keys = {text: key for text, key in keys.items() if key in listed or key.casefold() not in gaps}
    sides = None if order else _yes_and_no(set(keys.values()))
    ticks = bool(sides and not sides[0] and _blank_is_no(table, column.name))
    if sides := sides if sides and (sides[0] or ticks) else None:
        keys = {text: min(next(s for s in sides if key in s)) for text, key in keys.items()}
    spelled: dict[str, Counter[str]] = {"no": Counter(["no"])} if ticks else {}
    for text, key in keys.items():
        spelled.setdefault(key, Counter())[spelling(text)] += counts[text]
    codes = {key: float(code) for code, key in enumerate(listed or sorted(spelled))}
    categories = tuple(order or (spelled[key].most_common(1)[0][0] for key in codes))
    others = keys.keys() - categories
    return replace(
        column,
        categories=categories,
        ordered=bool(order),
        flag=sides and (codes[min(sides[0], default="no")], codes[min(sides[1])]),
        ticks=ticks,
        spellings=tuple((t, codes[keys[t]]) for t in sorted(others) if keys[t] in codes),
    )


def _yes_and_no(keys: Collection[str]) -> tuple[set[str], set[str]] | None:
    """The words for no and for yes, if there are no others. Two letters, as x and y, are labels."""
    no, yes = ({key for key in keys if key in words} for words in (NO, YES))
    letters = max(sum(len(key) == 1 and key.isalnum() for key in side) for side in (no, yes))
    return (no, yes) if yes and len(no) + len(yes) == len(keys) and letters <= 1 else None


def _blank_is_no(table: Table, name: str) -> bool:
    return "" not in (table.format.missing or ()) and (as_cells(table.frame[name]) == "").any()


def merged_labels(column: Column) -> str:
    """An example of two spellings that were read as one category, if there are any."""
    for text, code in column.spellings:
        if code is not None and spelling(text) != (label := column.categories[int(code)]):
            return " and ".join(map(repr, sorted([spelling(text), label])))
    return ""
