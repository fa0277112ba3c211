"""Using a stored model: `predict`, `explain`, `score` and `export`."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pandas as pd

from rbfmo.cli.terminal import say, show_sections, warn
from rbfmo.config.parts import load_settings
from rbfmo.data.reader import read_table
from rbfmo.data.source import labelled_rows
from rbfmo.data.table import FileFormat, Table
from rbfmo.data.writer import to_csv
from rbfmo.errors import UserError
from rbfmo.exports.output import write_export
from rbfmo.learning.model import COVERAGE, Model, load_model
from rbfmo.learning.scoring import Scoring

Settings = TypeVar("Settings", bound=FileFormat)


@dataclass(frozen=True, kw_only=True)
class _WeightedFile(FileFormat):
    weight: str | None = None


def predict(model: Path, file: Path, settings: Sequence[str], coverage: float | None) -> None:
    predictor = load_model(model)
    table = _read(file, _parsed(FileFormat, settings), predictor)
    if coverage is not None and not predictor.has_intervals:
        raise UserError("--coverage: this model has no intervals")
    results = predictor.predict_table(table, COVERAGE if coverage is None else coverage)
    _write_beside(table, results)


def explain(model: Path, file: Path | None, settings: Sequence[str]) -> None:
    explained = load_model(model)
    if file is None:
        say(str(explained.explanation))
    else:
        table = _read(file, _parsed(FileFormat, settings), explained)
        _write_beside(table, explained.explain_table(table))


def score(model: Path, file: Path, settings: Sequence[str], as_json: bool) -> None:
    scored, how = load_model(model), _parsed(_WeightedFile, settings)
    table = _read(file, how, scored)
    weight = how.weight and table.find(how.weight, "data.weight")
    if scored.profile and scored.profile.weighted and not weight:
        warn(
            "The model was trained with weights. To compare like with like, add data.weight=COLUMN."
        )
    scoring = Scoring(scored, *labelled_rows(scored.schema, table, weight, scored.used_inputs))
    if dropped := len(table.frame) - len(scoring.rows):
        warn(f"Left out {dropped:,} rows, which have no target{' or weight' * bool(weight)}.")
    if as_json:
        _write(json.dumps(scoring.figures(), indent=1) + "\n")
    else:
        show_sections(scoring.sections())


def export(
    model: Path, language: str, name: str | None, float32: bool, output: Path | None
) -> None:
    if output is None and language == "excel" and sys.stdout.isatty():
        raise UserError("a workbook needs a file; add --output model.xlsx")
    exported = load_model(model).export(language, name=name, float32=float32)
    if output is None:
        _write(exported)
    else:
        write_export(output, exported)


def _parsed(kind: type[Settings], settings: Sequence[str]) -> Settings:
    if not settings:
        return kind()
    from rbfmo.config.composition.compose import overridden

    changes = [f"data.{setting.removeprefix('data.')}" for setting in settings]
    return load_settings(kind, overridden({"data": {}}, changes)["data"], "data")


def _read(file: Path, how: FileFormat, model: Model) -> Table:
    table = read_table(file, how, model.schema.expected)
    for note in table.notes:
        warn(note)
    return table


def _write_beside(table: Table, results: pd.DataFrame) -> None:
    cells = table.frame.rename(columns={name: f"input_{name}" for name in results})
    _write(to_csv(pd.concat([cells, results], axis=1)))
    if flagged := int((results["warning"] != "").sum()):
        warn(f"{flagged} of {len(results)} rows are flagged: see the `warning` column.")


def _write(content: str | bytes) -> None:
    sys.stdout.buffer.write(content.encode() if isinstance(content, str) else content)
    sys.stdout.flush()
