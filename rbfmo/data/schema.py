"""The columns that a model was trained on, and how new rows are matched to them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from rbfmo.arrays import Array
from rbfmo.data.cells import UNSEEN, folded, name_key
from rbfmo.data.columns import Column
from rbfmo.data.encoding import encode_column
from rbfmo.data.table import Expected, Table
from rbfmo.errors import UserError


@dataclass(frozen=True)
class Schema:
    inputs: tuple[Column, ...]
    target: Column
    positions: tuple[str, ...] = ()  # every column of the training table, in order
    named: bool = True  # whether the training table had a header

    @property
    def input_positions(self) -> list[str]:
        """The training table's columns without the target, including those that were left out."""
        inputs = {column.name for column in self.inputs}
        return [name for name in self.positions if name != self.target.name or name in inputs]

    @property
    def expected(self) -> Expected:
        labels = {folded(label) for column in self.inputs for label in column.categories}
        numeric = {name_key(column.name): column.kind != "text" for column in self.inputs}
        return Expected([column.name for column in self.inputs], labels, numeric)

    def encode(self, table: Table, needed: set[int] | None = None) -> Array:
        """Return (rows, inputs). Only `needed` inputs must be present; absent ones are NaN."""
        values = np.full((len(table.frame), len(self.inputs)), np.nan)
        for index, column in enumerate(self.inputs):
            if needed is None or index in needed or table.lookup(column.name) or table.by_position:
                values[:, index] = encode_column(table, self.locate(column, table), column)
        return values

    def locate(self, column: Column, table: Table) -> str:
        """Return the table's name for a column."""
        if table.by_position or not (
            table.named or self.named or isinstance(table.format.header, list)
        ):
            names = (
                list(self.positions)
                if len(table.names) == len(self.positions)
                else self.input_positions
            )
            if len(names) != len(table.names) or column.name not in names:
                raise UserError(
                    f"{table.source} has {len(table.names)} columns and no names for them; "
                    f"training had {list(self.positions)}"
                )
            return table.names[names.index(column.name)]
        found = table.lookup(column.name)
        # Where only case tells two inputs apart, one must not stand in for the other.
        if found is None or (found != column.name and found in {c.name for c in self.inputs}):
            raise UserError(
                f"{table.source} lacks the column {column.name!r}{table.describe(column.name)}"
            )
        return found

    def unseen_as_missing(self, values: Array) -> Array:
        unseen = (values == UNSEEN) & [column.kind == "text" for column in self.inputs]
        return np.where(unseen, np.nan, values) if unseen.any() else values

    def warnings(self, values: Array, needed: set[int]) -> list[str]:
        """For each row, what makes its prediction less trustworthy; "" if nothing does."""
        found: list[list[str]] = [[] for _ in values]
        for index, (column, cells) in enumerate(zip(self.inputs, values.T, strict=True)):
            strange = "unseen category" if column.kind == "text" else "outside training range"
            faults = {
                "missing": np.isnan(cells) & (index in needed),
                strange: column.strange(cells),
            }
            for fault, rows in faults.items():
                for row in np.flatnonzero(rows):
                    found[row].append(f"{fault}: {column.name}")
        return ["; ".join(faults) for faults in found]

    def describe(self) -> str:
        kinds = Counter(column.kind for column in self.inputs)
        parts = []
        for kind in kinds:
            names = [column.name for column in self.inputs if column.kind == kind]
            more = ", ..." if len(names) > 12 else ""
            parts.append(f"{kinds[kind]} {kind} ({', '.join(names[:12])}{more})")
        return "; ".join(parts)
