"""A trained model that takes rows by column name, and its file."""

from __future__ import annotations

import pkgutil
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import ConfigDict, NonNegativeInt, TypeAdapter, with_config

from rbfmo.arrays import Array
from rbfmo.config import migrations
from rbfmo.config.names import NAMES
from rbfmo.data.schema import Schema
from rbfmo.data.stand_ins import StandIns, averaged
from rbfmo.data.table import Table, as_table
from rbfmo.errors import UserError
from rbfmo.exports.expression import Term, columns_of, evaluate
from rbfmo.exports.program import Program
from rbfmo.learning.promise import Promise
from rbfmo.learning.tasks import Classes, Task
from rbfmo.storage import reading, stamp, write_json

VERSION = 2


# Unknown keys are refused, so a later release can add an optional one without a new version.
@with_config(ConfigDict(extra="forbid", allow_inf_nan=False))
@dataclass(frozen=True, eq=False, kw_only=True)
class Model(ABC):
    """A model's fields are its file."""

    kind: ClassVar[str]  # `model/KIND` is its name as a part

    schema: Schema
    task: Task
    promise: Promise | None = None

    @property
    @abstractmethod
    def sizes(self) -> dict[str, int]:
        """The size columns of `front.csv`. The last one counts what was fitted to the rows."""

    @abstractmethod
    def expression(self) -> Term:
        """The output, as a formula in the row's cells."""

    def output(self, values: Array) -> Array:
        """The same for (rows, inputs). A family may have a quicker way."""
        return evaluate(self.expression(), values)

    def reasons(self, values: Array) -> dict[str, NDArray[Any]]:
        """More columns for `rbfmo predict`."""
        return {}

    def reason_formulas(self) -> dict[str, Term]:
        """More outputs for the exports."""
        return {}

    @cached_property
    def used_inputs(self) -> set[int]:
        """Positions in `schema.inputs`. The other columns need not be given."""
        return columns_of(self.expression())

    @cached_property
    def stand_ins(self) -> StandIns:
        """The columns over whose values a blank cell's prediction is averaged."""
        if isinstance(self.task, Classes):
            return {}
        return {n: shares for n in self.used_inputs if (shares := self.schema.inputs[n].shares)}

    def predict_encoded(self, values: Array) -> Array:
        """Map encoded rows to numbers, or to the codes of classes."""
        return averaged(
            lambda rows: self.task.predicted(self.output(rows)),
            self.schema.unseen_as_missing(values),
            self.stand_ins,
        )

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict for a DataFrame, by column name, or for an array in the order of training."""
        return self._answers(self.encode(X))

    def predict_table(self, table: Table) -> pd.DataFrame:
        values = self.schema.encode(table, self.used_inputs)
        columns = {
            "prediction": self._answers(values),
            **self.reasons(values),
            "warning": self.schema.warnings(values, self.used_inputs),
        }
        return pd.DataFrame(columns, index=table.frame.index)

    def encode(self, X: Any) -> Array:
        return self.schema.encode(as_table(X), self.used_inputs)

    def export(self, language: str) -> str:
        from rbfmo.exports import code, sql  # Jinja loads only here

        labels = self.task.labels if isinstance(self.task, Classes) else ()
        other = {"sql": sql.to_sql} if labels else {"c": code.to_c}
        printers = {"python": code.to_python, **other}
        if language not in printers:
            raise UserError(
                f"--to: a model of {self.task.kind} cannot be written as {language}; allowed: "
                f"{', '.join(printers)}"
            )
        outputs = {"prediction": self.task.formula(self.expression()), **self.reason_formulas()}
        return printers[language](Program(self.schema, outputs, labels, self.stand_ins))

    def save(self, path: str | Path) -> None:
        write_json(Path(path), self.to_json())

    def to_json(self) -> dict[str, Any]:
        fields = _adapter(self.kind).dump_python(self, mode="json")
        return {**stamp("model", VERSION), "kind": self.kind, **fields}

    def _answers(self, values: Array) -> NDArray[Any]:
        predicted = self.predict_encoded(values)
        if isinstance(self.task, Classes):
            return np.array(self.task.labels)[predicted.astype(int)]
        return predicted


@dataclass(frozen=True, eq=False, kw_only=True)
class Formula(Model):
    """Any model that an expression can state. It opens without the code that made it."""

    kind: ClassVar[str] = "formula"

    formula: Term
    parameters: NonNegativeInt

    @property
    def sizes(self) -> dict[str, int]:
        return {"parameters": self.parameters}

    def expression(self) -> Term:
        return self.formula


def load_model(path: str | Path) -> Model:
    """Read a model's JSON. Nothing in the file is executed."""
    with reading(Path(path).expanduser(), "model", VERSION) as data:
        model = model_from_json(data)
        # A part that does not fit the others fails here, and is reported as damage.
        if not model.used_inputs <= set(range(len(model.schema.inputs))):
            raise ValueError("it uses a column that it does not describe")
        model._answers(np.full((1, len(model.schema.inputs)), np.nan))
        return model


def model_from_json(data: dict[str, Any]) -> Model:
    fields = migrations.model_file(data)
    del fields["format"], fields["format_version"]
    return _adapter(fields.pop("kind")).validate_python(fields)


@cache
def _adapter(kind: str) -> TypeAdapter[Model]:
    if f"model/{kind}" not in NAMES:
        known = [name.removeprefix("model/") for name in NAMES if name.startswith("model/")]
        raise UserError(f"a model of kind {kind!r} is unknown; this rbfmo has {', '.join(known)}")
    return TypeAdapter(pkgutil.resolve_name(NAMES[f"model/{kind}"]))
