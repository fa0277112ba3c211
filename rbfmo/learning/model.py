"""A trained model that takes rows by column name, and its file."""

from __future__ import annotations

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, overload

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import ConfigDict, NonNegativeInt, TypeAdapter, with_config

from rbfmo.arrays import Array
from rbfmo.config import migrations
from rbfmo.config.names import NAMES
from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema
from rbfmo.data.stand_ins import StandIns, averaged
from rbfmo.data.table import Table, as_table
from rbfmo.errors import UserError
from rbfmo.exports import blanks
from rbfmo.exports.expression import Term, columns_of, evaluate, thresholds_of
from rbfmo.exports.plain import name_text, to_plain
from rbfmo.exports.program import Program, probability_name
from rbfmo.learning.explaining.explanation import Explanation
from rbfmo.learning.explaining.reasons import reasons
from rbfmo.learning.explaining.subject import Subject
from rbfmo.learning.profile import Profile, guessed_profile
from rbfmo.learning.promise import Promise
from rbfmo.learning.tasks import Classes, Forecast, Numbers, Task
from rbfmo.storage import reading, stamp, write_json

VERSION = 2
COVERAGE = 0.9  # of an interval, by default


# Unknown keys are refused, so a later release can add an optional one without a new version.
@with_config(ConfigDict(extra="forbid", allow_inf_nan=False))
@dataclass(frozen=True, eq=False, kw_only=True)
class Model(ABC):
    """A model's fields are its file."""

    kind: ClassVar[str]  # `model/KIND` is its name as a part

    schema: Schema
    task: Task
    promise: Promise | None = None
    profile: Profile | None = field(default=None, repr=False)

    @property
    @abstractmethod
    def sizes(self) -> dict[str, int]:
        """The size columns of `front.csv`. The last one counts what was fitted to the rows."""

    @property
    def size_text(self) -> str:
        sizes = self.sizes.items()
        return " and ".join(f"{n} {name.removesuffix('s' * (n == 1))}" for name, n in sizes)

    @abstractmethod
    def expressions(self) -> Sequence[Term]:
        """The outputs as formulas in the row's cells: a number, or each class's probability."""

    def outputs(self, values: Array) -> Array:
        """The same, from (rows, inputs) to (rows, outputs). A family may have a quicker way."""
        return np.column_stack([evaluate(term, values) for term in self.expressions()])

    def decision(self) -> Term | None:
        """The predicted class's position, if there is a plainer way than by the probabilities."""
        return None

    def reasons(self, values: Array) -> dict[str, NDArray[Any]]:
        """More columns for `rbfmo predict`."""
        return {}

    def reason_formulas(self) -> dict[str, Term]:
        """More outputs for the exports."""
        return {}

    def tally(self, rows: Rows) -> pd.DataFrame | None:
        """For `rbfmo score`: how many rows each part of the model took, and how it did."""
        return None

    @cached_property
    def used_inputs(self) -> set[int]:
        """Positions in `schema.inputs`. The other columns need not be given."""
        return columns_of(*self.expressions())

    @cached_property
    def stand_ins(self) -> StandIns:
        """The columns over whose values a blank cell's prediction is averaged."""
        return {n: shares for n in self.used_inputs if (shares := self.schema.inputs[n].shares)}

    def expected(self, values: Array) -> Array:
        """Map encoded rows to (rows, 1 or classes): a number, or the probabilities."""
        return averaged(
            lambda rows: self.task.expected(self.outputs(rows)),
            self.schema.unseen_as_missing(values),
            self.stand_ins,
        )

    def forecast(self, values: Array) -> Forecast:
        return self.task.forecast(self.expected(values))

    def predict_encoded(self, values: Array) -> Array:
        """Map encoded rows to numbers, or to the codes of classes."""
        return self.forecast(values).predicted

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict for a DataFrame, by column name, or for an array in the order of training."""
        return self._labelled(self.predict_encoded(self.encode(X)))

    def predict_proba(self, X: Any) -> Array:
        """(rows, classes), in the order of `task.labels`."""
        if not isinstance(self.task, Classes):
            raise UserError("a model of a number has no probabilities; see predict_interval")
        return self.expected(self.encode(X))

    def predict_interval(self, X: Any, coverage: float = COVERAGE) -> Array:
        """(rows, 2): ends between which this share of new targets should lie."""
        values = self.encode(X)
        return self.interval(values, self.predict_encoded(values), coverage)

    @property
    def has_intervals(self) -> bool:
        return bool(self.promise and self.promise.intervals)

    def interval(self, values: Array, predicted: Array, coverage: float) -> Array:
        if not isinstance(self.task, Numbers):
            raise UserError("a model of classes has no intervals; see predict_proba")
        if not (self.promise and self.promise.intervals):
            raise UserError("this model has no intervals; train it again to get them")
        if not 0 < coverage < 1:
            raise UserError(f"coverage: got {coverage}; allowed: above 0 and below 1, such as 0.9")
        cells, centres = self.schema.unseen_as_missing(values), self.task.linked(predicted)
        return self.task.ends(self.promise.intervals.ends(cells, centres, coverage))

    def predict_table(self, table: Table, coverage: float = COVERAGE) -> pd.DataFrame:
        values = self.schema.encode(table, self.used_inputs)
        predicted, probabilities = self.forecast(values)
        columns = {"prediction": self._labelled(predicted)}
        if isinstance(self.task, Classes):
            columns |= zip(map(probability_name, self.task.labels), probabilities.T, strict=True)
        elif self.has_intervals:
            columns |= zip(
                ("low", "high"), self.interval(values, predicted, coverage).T, strict=True
            )
        columns = {**columns, **self.reasons(values), "warning": self._warnings(values)}
        return pd.DataFrame(columns, index=table.frame.index)

    def explain(self, X: Any = None) -> Any:
        """An `Explanation` of the model or, for rows, a table of each one's reasons."""
        return self.explanation if X is None else self.explain_table(as_table(X))

    @cached_property
    def explanation(self) -> Explanation:
        return Explanation(self._subject, str(self))

    def explain_table(self, table: Table) -> pd.DataFrame:
        values = self.schema.encode(table, self.used_inputs)
        predicted = self.predict_encoded(values)
        found = reasons(self._subject, values, predicted)
        first = pd.DataFrame({"prediction": self._labelled(predicted), **self.reasons(values)})
        whole = pd.concat([first, found], axis=1).assign(warning=self._warnings(values))
        return whole.set_axis(table.frame.index)

    def _warnings(self, values: Array) -> NDArray[Any]:
        return np.array(self.schema.warnings(values, self.used_inputs), object)

    def __str__(self) -> str:
        names = [f"P({label})" for label in self.schema.target.categories]
        results = zip(names or [name_text(self.schema.target)], self.expressions(), strict=True)
        return to_plain(self.schema, dict(results))

    def encode(self, X: Any) -> Array:
        return self.schema.encode(as_table(X), self.used_inputs)

    def program(self) -> Program:
        task = self.task
        average, means = blanks.averaged([*map(task.formula, self.expressions())], self.stand_ins)
        if not isinstance(task, Classes):
            return Program(self.schema, average, means[0], reasons=self.reason_formulas())
        decision = self.decision()
        decision = task.cheapest(means) if decision is None else decision
        return Program(self.schema, average, decision, task.labels, means, self.reason_formulas())

    @overload
    def export(self, language: Literal["excel"]) -> bytes: ...  # type: ignore[overload-overlap]
    @overload
    def export(self, language: str, *, name: str | None = None, float32: bool = False) -> str: ...
    def export(self, language: str, *, name: str | None = None, float32: bool = False) -> Any:
        """Source code, or the bytes of a workbook.

        For C, `name` starts every symbol, and `float32` asks for single precision.
        """
        from rbfmo.exports import code, sql  # Jinja loads only here

        if language == "c":
            return code.to_c(self.program(), "rbfmo" if name is None else name, float32=float32)
        printers = {"python": code.to_python, "sql": sql.to_sql, "excel": self._workbook}
        if language not in printers:
            raise UserError(f"--to: got {language!r}; allowed: c, {', '.join(printers)}")
        if name is not None or float32:
            raise UserError(f"--name and --float32 are for C, and not for {language}")
        return printers[language](self.program())

    def save(self, path: str | Path) -> None:
        write_json(Path(path), self.to_json())

    def to_json(self) -> dict[str, Any]:
        fields = _adapter(self.kind).dump_python(self, mode="json")
        return {**stamp("model", VERSION), "kind": self.kind, **fields}

    @cached_property
    def _subject(self) -> Subject:
        profile = self.profile or guessed_profile(self.schema, self.used_inputs)
        edges = thresholds_of(*self.expressions())
        return Subject(self.schema, self.task, profile, self.expected, self._additive, edges)

    def _workbook(self, program: Program) -> bytes:
        from rbfmo.exports.excel import to_excel

        row = self._subject.typical_row()
        predicted, probabilities = self.forecast(row)
        others = (evaluate(term, row)[0] for term in self.reason_formulas().values())
        return to_excel(program, row[0].tolist(), [predicted[0], *probabilities[0], *others])

    def _additive(self, values: Array) -> Array:
        return averaged(lambda rows: self.task.additive(self.outputs(rows)), values, self.stand_ins)

    def _labelled(self, predicted: Array) -> NDArray[Any]:
        if isinstance(self.task, Classes):
            return np.array(self.task.labels)[predicted.astype(int)]
        return predicted


@dataclass(frozen=True, eq=False, kw_only=True)
class Formula(Model):
    """Any model that an expression can state. It opens without the code that made it."""

    kind: ClassVar[str] = "formula"

    formulas: tuple[Term, ...]
    parameters: NonNegativeInt

    def __post_init__(self) -> None:
        if len(self.formulas) != (len(self.task.labels) if isinstance(self.task, Classes) else 1):
            raise ValueError("a number needs one formula, and classes need one each")

    @property
    def sizes(self) -> dict[str, int]:
        return {"parameters": self.parameters}

    def expressions(self) -> Sequence[Term]:
        return self.formulas


def load_model(path: str | Path) -> Model:
    """Read a model's JSON. Nothing in the file is executed."""
    with reading(Path(path).expanduser(), "model", VERSION) as data:
        model = model_from_json(data)
        # A part that does not fit the others fails here, and is reported as damage.
        if not model.used_inputs <= set(range(len(model.schema.inputs))):
            raise ValueError("it uses a column that it does not describe")
        blank = np.full((1, len(model.schema.inputs)), np.nan)
        predicted = model._labelled(model.predict_encoded(blank))
        if model.has_intervals:
            model.interval(blank, predicted, COVERAGE)
        if model.profile:
            model.profile.check(model.schema, model.used_inputs)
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
