"""Using a stored model: `predict` and `export`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from rbfmo.cli.terminal import warn
from rbfmo.config.parts import load_settings
from rbfmo.data.reader import read_table
from rbfmo.data.table import FileFormat
from rbfmo.data.writer import to_csv
from rbfmo.errors import UserError
from rbfmo.learning.model import COVERAGE, load_model


def predict(model: Path, file: Path, settings: Sequence[str], coverage: float | None) -> None:
    predictor = load_model(model)
    table = read_table(file, _file_format(settings), predictor.schema.expected)
    if coverage is not None and not predictor.has_intervals:
        raise UserError("--coverage: this model has no intervals")
    results = predictor.predict_table(table, COVERAGE if coverage is None else coverage)
    cells = table.frame.rename(columns={name: f"input_{name}" for name in results})
    _write(to_csv(pd.concat([cells, results], axis=1)))
    for note in table.notes:
        warn(note)
    if flagged := int((results["warning"] != "").sum()):
        warn(f"{flagged} of {len(results)} rows are flagged: see the `warning` column.")


def export(model: Path, language: str, name: str | None, float32: bool) -> None:
    _write(load_model(model).export(language, name=name, float32=float32))


def _file_format(settings: Sequence[str]) -> FileFormat:
    if not settings:
        return FileFormat()
    from rbfmo.config.composition.compose import overridden

    changes = [f"data.{setting.removeprefix('data.')}" for setting in settings]
    return load_settings(FileFormat, overridden({"data": {}}, changes)["data"], "data")


def _write(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
