"""The `data` settings, and the way from them to a dataset."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from importlib.resources import files
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field, StrictBool

from rbfmo.arrays import Array, Indices
from rbfmo.data.cells import UNSEEN
from rbfmo.data.columns import Column
from rbfmo.data.dataset import Dataset, Rows
from rbfmo.data.encoding import encode_column
from rbfmo.data.inference import infer_kind, learn_column, merged_labels
from rbfmo.data.limits import MIN_ROWS
from rbfmo.data.reader import Trial, read_table
from rbfmo.data.schema import Schema
from rbfmo.data.screening import is_identifier, why_useless
from rbfmo.data.table import Expected, FileFormat, Table
from rbfmo.data.target import TargetKind, read_target
from rbfmo.data.wild import wild_values
from rbfmo.errors import UserError

BUNDLED = "bundled:"  # the prefix of a path to a table that ships with the package


@dataclass(frozen=True, kw_only=True)
class DataSource(FileFormat):
    path: str | None = None
    target: str | None = None
    ignore: list[str] | str = field(default_factory=list)
    categorical: list[str] | str = field(default_factory=list)  # numbers that are only labels
    exact: list[str] | str = field(default_factory=list)  # labels in which case and NA count
    ordered: dict[str, list[str]] = field(default_factory=dict)  # categories from low to high
    keep: StrictBool | list[str] | str = False  # wild cells and row numbers stay in these columns
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    test_path: str | None = None
    folds: Annotated[int, Field(ge=2, le=100)] | Literal[0] = 0

    def load(self, wanted: TargetKind, check: Callable[[Dataset], object] = id) -> Dataset:
        """`check` is tried on a sample of a large table, and may raise a `LimitError`."""
        if self.path is None:
            raise UserError("data.path: name your table, as in data.path=FILE data.target=COLUMN")
        expected = Expected([self.target] if self.target else [])
        table = self._read(self.path, expected, lambda some: check(self._training(some, wanted)))
        dataset = self._training(table, wanted)
        return self._with_test(dataset, self.test_path) if self.test_path else dataset

    def _training(self, table: Table, wanted: TargetKind) -> Dataset:
        if self.target is None:
            raise UserError(f"data.target: name the column to predict{table.describe('')}")
        name = table.find(self.target, "data.target")
        exact = name in self._named(table, "exact")
        table, target, values = read_target(table, name, wanted, exact=exact)
        if len(values) < MIN_ROWS:
            raise UserError(
                f"{table.source} has {len(values)} usable rows; at least {MIN_ROWS} are needed"
            )
        return self.encode(table, target, Rows(np.empty((len(values), 0)), values))

    def encode(self, table: Table, target: Column, given: Rows) -> Dataset:
        """Work out the inputs of a table. `given` has its target, and any further arrays."""
        group, time, weight = (
            table.find(name, f"data.{key}") if (name := getattr(self, key)) else None
            for key in ("group", "time", "weight")
        )
        kept = table.names if self.keep is True else self._named(table, "keep")
        notes: list[str] = []
        if weight:
            given = replace(given, weights=_weights(table, weight, target))
        if given.weights is not None and (idle := given.weights == 0).any():
            notes.append(f"Dropped {idle.sum():,} of {len(idle):,} rows, whose weight is 0.")
            table, given = replace(table, frame=table.frame[~idle]), given[~idle]
            if len(given) < 2:
                raise UserError("all weights are zero, or all but one; at least 2 rows must count")
        if target.kind == "number" and self.keep is not True and target.name not in kept:
            target, values = _without_wild(table, target, given.target, notes)
            table = replace(table, frame=table.frame[~np.isnan(values)])
            given = given[~np.isnan(values)]
        unused = {self.target and target.name, group, weight, *self._named(table, "ignore")}
        orders = {table.find(name, "data.ordered"): order for name, order in self.ordered.items()}
        exact, inputs = self._named(table, "exact"), []
        labels = {*orders, *exact, *self._named(table, "categorical")}
        for name in (name for name in table.names if name not in unused):
            kind = "text" if name in labels else infer_kind(table, name)
            column, values = learn_column(
                table, name, kind, orders.get(name, ()), exact=name in exact
            )
            if reason := why_useless(column, values):
                notes.append(f"Left out {name!r}: {reason}.")
                continue
            if name not in kept and is_identifier(column, values, given.target):
                notes.append(f"Left out {name!r}: it numbers the rows. {_to_keep(name)}")
                continue
            if name not in kept and kind == "number":
                column, values = _without_wild(table, column, values, notes)
            if missing := int(np.isnan(values).sum()):
                notes.append(f"{name!r} is missing in {missing} of {len(values)} rows.")
            notes += _merges(column)
            if column.ticks:
                notes.append(f"In {name!r}, a blank counts as no.")
            inputs.append((column.holding(values, given.weights), values))
        if not inputs:
            raise UserError(" ".join([f"{table.source} has no usable input column.", *notes]))
        target = target.holding(given.target, given.weights)
        if target.kind == "text" and len(target.shares) < 2:
            raise UserError("the rows that have a weight are all of one class")
        notes += _merges(target)
        schema = Schema(tuple(c for c, _ in inputs), target, tuple(table.names), table.named)
        rows = Rows(
            np.column_stack([values for _, values in inputs]),
            given.target,
            _groups(table, group, exact=group in exact) if group else given.groups,
            read_times(table, time) if time else given.times,
            given.weights,
        )
        summary = f"Read {len(rows):,} rows. Target: {target.name}. Inputs: {schema.describe()}."
        return Dataset(schema, rows, notes=[summary, *table.notes, *notes])

    def _read(self, path: str, expected: Expected, trial: Trial | None = None) -> Table:
        if path.startswith(BUNDLED):
            path = str(files("rbfmo.data") / "bundled" / f"{path.removeprefix(BUNDLED)}.csv")
        return read_table(path, self, expected, trial)

    def _named(self, table: Table, setting: str) -> list[str]:
        names = getattr(self, setting) or []
        return [
            table.find(n, f"data.{setting}") for n in ([names] if isinstance(names, str) else names)
        ]

    def _with_test(self, dataset: Dataset, path: str) -> Dataset:
        schema = dataset.schema
        table = self._read(path, schema.expected)
        test = labelled_rows(schema, table, self.weight and table.lookup(self.weight))[0]
        note = f"Read {len(test):,} test rows."
        if dropped := len(table.frame) - len(test):
            lacking = "target" if test.weights is None else "target or weight"
            note += f" Dropped {dropped} more, which have no {lacking}."
        return replace(dataset, test=test, notes=[*dataset.notes, note, *table.notes])


def labelled_rows(
    schema: Schema, table: Table, weight: str | None, needed: set[int] | None = None
) -> tuple[Rows, Indices]:
    """A new table's rows that have a target and any weight, and their numbers in the file."""
    name = schema.locate(schema.target, table)
    target = encode_column(table, name, schema.target)
    if schema.target.kind == "text" and (target == UNSEEN).any():
        row = table.frame.index[np.argmax(target == UNSEEN)]
        raise table.bad_cell(name, row, "is a class that no training row has")
    weights = _weights(table, weight, schema.target) if weight else None
    kept = ~np.isnan(target) & (True if weights is None else weights > 0)
    if not kept.any():
        raise UserError(f"{table.source} has no row with a target")
    rows = Rows(schema.encode(table, needed), target, weights=weights)
    return rows[kept], table.frame.index[kept].to_numpy()


def _without_wild(
    table: Table, column: Column, values: Array, notes: list[str]
) -> tuple[Column, Array]:
    wild = wild_values(values)
    for value in wild:
        rows = [str(row) for row in table.frame.index[values == value]]
        where = f"row{'s' * (len(rows) > 1)} {', '.join(rows[:5])}"
        more = f" and {len(rows) - 5} more" if len(rows) > 5 else ""
        notes.append(
            f"Column {column.name!r}, {where}{more}: {value:.12g} is far outside the rest, and "
            f"counts as missing. {_to_keep(column.name)}"
        )
    return replace(column, missing=(*column.missing, *wild)), np.where(
        np.isin(values, wild), np.nan, values
    )


def _merges(column: Column) -> list[str]:
    if not (merged := merged_labels(column)):
        return []
    apart = shlex.quote(f"data.exact={column.name}")
    return [f"In {column.name!r}, these count as one category: {merged}. {apart} parts them."]


def _to_keep(name: str) -> str:
    return f"To keep it, set {shlex.quote(f'data.keep={name}')}."


def read_times(table: Table, name: str) -> Array:
    if (kind := infer_kind(table, name)) == "text":
        raise UserError(f"data.time: {name!r} holds text; allowed: a column of dates or numbers")
    return _complete(table, name, learn_column(table, name, kind)[1], "time")


def _weights(table: Table, name: str, target: Column) -> Array:
    if name == target.name:
        raise UserError(f"data.weight: {name!r} is the target; allowed: another column")
    if (kind := infer_kind(table, name)) != "number":
        raise UserError(f"data.weight: {name!r} holds {kind} values; allowed: a column of numbers")
    weights = _complete(table, name, learn_column(table, name, kind)[1], "weight")
    if (negative := weights < 0).any():
        raise table.bad_cell(name, table.frame.index[np.argmax(negative)], "is a negative weight")
    return weights


def _groups(table: Table, name: str, *, exact: bool) -> Indices:
    codes = learn_column(table, name, "text", exact=exact)[1]
    return pd.factorize(_complete(table, name, codes, "group"))[0]


def _complete(table: Table, name: str, values: Array, what: str) -> Array:
    if (missing := np.isnan(values)).any():
        row = table.frame.index[np.argmax(missing)]
        raise table.bad_cell(name, row, f"is no {what}; data.{what} needs one in each row")
    return values
