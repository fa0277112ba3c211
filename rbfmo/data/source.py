"""The `data` settings, and the way from them to a dataset."""

from dataclasses import dataclass, field, replace
from importlib.resources import files
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from rbfmo.data.cells import as_cells, is_missing
from rbfmo.data.columns import UNSEEN, Array, Column, Parser, category_key
from rbfmo.data.dataset import Dataset, Indices, Rows
from rbfmo.data.limits import MAX_CATEGORIES, MIN_ROWS
from rbfmo.data.reader import read_table
from rbfmo.data.schema import Schema
from rbfmo.data.table import Expected, FileFormat, Table
from rbfmo.data.target import Task, read_target
from rbfmo.errors import UserError

BUNDLED = "bundled:"  # the prefix of a path to a table that ships with the package


@dataclass(frozen=True, kw_only=True)
class DataSource(FileFormat):
    path: str | None = None
    target: str | None = None
    ignore: list[str] | str = field(default_factory=list)
    categorical: list[str] | str = field(default_factory=list)  # numbers that are only labels
    ordered: dict[str, list[str]] = field(default_factory=dict)  # categories from low to high
    group: str | None = None
    test_path: str | None = None
    folds: Annotated[int, Field(ge=2, le=100)] | Literal[0] = 0

    def load(self, task: Task) -> Dataset:
        if self.path is None:
            raise UserError("data.path: name your table, as in data.path=FILE data.target=COLUMN")
        table = self._read(self.path, Expected([self.target] if self.target else []))
        if self.target is None:
            raise UserError(f"data.target: name the column to predict{table.describe('')}")
        table, target, values = read_target(table, table.find(self.target, "data.target"), task)
        if len(values) < MIN_ROWS:
            raise UserError(
                f"{table.source} has {len(values)} usable rows; at least {MIN_ROWS} are needed"
            )
        dataset = self.encode(table, target, values)
        return self._with_test(dataset, self.test_path) if self.test_path else dataset

    def encode(
        self, table: Table, target: Column, target_values: Array, groups: Indices | None = None
    ) -> Dataset:
        """Work out the inputs of a table whose target is already known."""
        group = table.find(self.group, "data.group") if self.group else None
        unused = {self.target and target.name, group, *self._named(table, "ignore")}
        orders = {table.find(name, "data.ordered"): order for name, order in self.ordered.items()}
        labels = {*orders, *self._named(table, "categorical")}
        remedy = "those meet no condition" if target.kind == "text" else "its average fills them"
        parser, notes, inputs = Parser(table), [], []
        for name in (name for name in table.names if name not in unused):
            kind = "text" if name in labels else parser.kind(name)
            column, values = parser.learn(name, kind, orders.get(name, ()))
            if reason := _useless(column, values):
                notes.append(f"Left out {name!r}: {reason}.")
                continue
            if missing := int(np.isnan(values).sum()):
                notes.append(f"{name!r} is missing in {missing} of {len(values)} rows; {remedy}.")
            if merged := parser.merged_labels(name, column):
                notes.append(f"In {name!r}, these count as one category: {merged}.")
            inputs.append((column, values))
        if not inputs:
            raise UserError(" ".join([f"{table.source} has no usable input column.", *notes]))
        schema = Schema(tuple(c for c, _ in inputs), target, tuple(table.names), table.named)
        groups = _groups(table, group) if group else groups
        rows = Rows(np.column_stack([values for _, values in inputs]), target_values, groups)
        summary = f"Read {len(rows):,} rows. Target: {target.name}. Inputs: {schema.describe()}."
        return Dataset(schema, rows, folds=self.folds, notes=[summary, *table.notes, *notes])

    def _read(self, path: str, expected: Expected) -> Table:
        if path.startswith(BUNDLED):
            path = str(files("rbfmo.data") / "bundled" / f"{path.removeprefix(BUNDLED)}.csv")
        return read_table(path, self, expected)

    def _named(self, table: Table, setting: str) -> list[str]:
        names = getattr(self, setting)
        return [
            table.find(n, f"data.{setting}") for n in ([names] if isinstance(names, str) else names)
        ]

    def _with_test(self, dataset: Dataset, path: str) -> Dataset:
        schema = dataset.schema
        table = self._read(path, schema.expected)
        name = schema.locate(schema.target, table)
        target = Parser(table).values(name, schema.target)
        if schema.target.kind == "text" and (target == UNSEEN).any():
            raise table.bad_cell(
                name, int(np.argmax(target == UNSEEN)), "is a class that no training row has"
            )
        test = Rows(schema.encode(table), target)[~np.isnan(target)]
        if not len(test):
            raise UserError(f"data.test_path: {table.source} has no row with a target")
        note = f"Read {len(test):,} test rows."
        if dropped := len(target) - len(test):
            note += f" Dropped {dropped} more, which have no target."
        return replace(dataset, test=test, notes=[*dataset.notes, note, *table.notes])


def _useless(column: Column, values: Array) -> str | None:
    known = values[~np.isnan(values)]
    distinct = len(np.unique(known))
    if distinct < 2:
        return "it is constant" if distinct else "it is empty"
    if (
        column.kind == "text"
        and not column.ordered
        and (distinct == len(known) or distinct > max(20, len(known) / 2))
    ):
        return f"its text is different in almost every row ({distinct} of {len(known)})"
    if len(column.categories) > MAX_CATEGORIES:
        raise UserError(
            f"{column.name!r} has {distinct:,} categories; the limit is {MAX_CATEGORIES:,}. "
            "Merge some, or list the column in data.ignore"
        )
    return None


def _groups(table: Table, name: str) -> Indices:
    cells = as_cells(table.frame[name])
    if (missing := is_missing(cells)).any():
        raise table.bad_cell(
            name, int(np.argmax(missing)), "names no group; data.group needs one in each row"
        )
    return pd.factorize(cells.map(category_key))[0]
