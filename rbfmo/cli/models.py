"""Using a stored model: `predict` and `export`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from rbfmo.cli.terminal import warn
from rbfmo.data.reader import read_table
from rbfmo.data.table import FileFormat
from rbfmo.data.writer import to_csv
from rbfmo.evolution.parts import load_settings
from rbfmo.models import load_model


def predict(model: Path, file: Path, settings: Sequence[str]) -> None:
    predictor = load_model(model)
    form = load_settings(FileFormat, dict(map(_setting, settings)), "data")
    table = read_table(file, form, predictor.schema.expected)
    results = predictor.predict_table(table)
    cells = table.frame.rename(columns={name: f"input_{name}" for name in results})
    _write(to_csv(pd.concat([cells, results], axis=1)))
    for note in table.notes:
        warn(note)
    if flagged := int((results["warning"] != "").sum()):
        warn(f"{flagged} of {len(results)} rows are flagged: see the `warning` column.")


def export(model: Path, language: str) -> None:
    _write(load_model(model).export(language))


def _setting(argument: str) -> tuple[str, Any]:
    key, _, value = argument.removeprefix("data.").partition("=")
    if key != "header":
        return key, value
    if value.isdecimal() or value.lower() in ("true", "false"):
        return key, int(value) if value.isdecimal() else value.lower() == "true"
    return key, [name.strip() for name in value.strip("[]").split(",")]


def _write(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
