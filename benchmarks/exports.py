"""Each family's exports against its model, on every training row and on rows with gaps.

It needs `cc`, DuckDB and LibreOffice. If the system's Python lacks LibreOffice's `uno`,
`UNO_PYTHON` names one that has it.
"""

import ctypes
import json
import os
import sqlite3
import subprocess
import tempfile
from importlib.resources import files
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from benchmarks.harness import main, show
from rbfmo import RBFClassifier, RBFRegressor, RuleClassifier, ScorecardClassifier
from rbfmo.arrays import Array

C_FLAGS = ["-std=c99", "-Wall", "-Wextra", "-Werror"]
JOBS = [
    (RBFRegressor, "concrete", "strength_mpa"),
    (RBFRegressor, "german_credit", "amount"),
    *(
        (kind, "german_credit", "risk")
        for kind in (RBFClassifier, RuleClassifier, ScorecardClassifier)
    ),
    (RBFClassifier, "german_credit", "housing"),
]


def outputs_of(model: Any) -> list[str]:
    """The columns to compare: the prediction of a number, or the probabilities."""
    labels = getattr(model.task, "labels", ())
    return [f"probability_{label}" for label in labels] or ["prediction"]


def in_python(model: Any, rows: pd.DataFrame, folder: Path) -> pd.DataFrame:
    exported: dict[str, Any] = {}
    exec(model.export("python"), exported)
    chances = exported.get("predict_proba", lambda row: {})
    return pd.DataFrame(
        {"prediction": exported["predict"](row)}
        | {f"probability_{label}": chance for label, chance in chances(row).items()}
        for row in rows.to_dict("records")
    )


def in_c(model: Any, rows: pd.DataFrame, folder: Path, float32: bool = False) -> pd.DataFrame:
    (source := folder / f"{float32}.c").write_text(model.export("c", float32=float32))
    library = source.with_suffix(".so")
    subprocess.run(["cc", *C_FLAGS, "-shared", "-fPIC", source, "-o", library, "-lm"], check=True)
    code, real = ctypes.CDLL(str(library)), ctypes.c_float if float32 else ctypes.c_double
    labels, found = getattr(model.task, "labels", ()), []
    code.rbfmo_category.restype, code.rbfmo_predict.restype = real, ctypes.c_int if labels else real
    for row in rows.itertuples(index=False):
        cells = (
            code.rbfmo_category(n, cell.encode()) if isinstance(cell, str) else cell
            for n, cell in enumerate(row)
        )
        inputs, chances = (real * len(row))(*cells), (real * len(labels))()
        predicted = code.rbfmo_predict(inputs)
        if labels:
            code.rbfmo_predict_proba(inputs, chances)
        found.append([labels[predicted], *chances] if labels else [predicted])
    return pd.DataFrame(found, columns=list(dict.fromkeys(["prediction", *outputs_of(model)])))


def in_sqlite(model: Any, rows: pd.DataFrame, folder: Path) -> pd.DataFrame:
    rows.to_sql("data", database := sqlite3.connect(":memory:"), index=False)
    return pd.read_sql(model.export("sql"), database)


def in_duckdb(model: Any, rows: pd.DataFrame, folder: Path) -> pd.DataFrame:
    with duckdb.connect() as database:
        database.register("data", rows.assign(position=range(len(rows))))
        return database.sql(model.export("sql")).df().sort_values("position")


def in_libreoffice(model: Any, rows: pd.DataFrame, folder: Path) -> pd.DataFrame:
    (book := folder / "model.xlsx").write_bytes(model.export("excel"))
    python, script = (
        os.getenv("UNO_PYTHON", "/usr/bin/python3"),
        Path(__file__).with_name("libreoffice.py"),
    )
    cells = json.dumps(rows.astype(object).where(rows.notna(), None).to_dict("records"))
    return pd.DataFrame(
        json.loads(subprocess.check_output([python, "-I", script, book], input=cells, text=True))
    )


def with_gaps(X: pd.DataFrame) -> pd.DataFrame:
    """Every row, and then 100 that lack a fifth of their cells, and one that lacks all."""
    gaps = np.random.default_rng(0).random((101, X.shape[1])) < [[0.2]] * 100 + [[1]]
    return pd.concat([X, X.head(101).mask(gaps)], ignore_index=True)


def agreement() -> None:
    table = []
    for kind, name, target in JOBS:
        frame = pd.read_csv(str(files("rbfmo.data") / f"bundled/{name}.csv"))
        X = frame.drop(columns=target)
        model, rows = kind(random_state=0).fit(X, frame[target]).model_, with_gaps(X)
        expected: Array = model.expected(model.encode(rows))
        with tempfile.TemporaryDirectory() as scratch:
            engines = (in_python, in_c, in_sqlite, in_duckdb, in_libreoffice)
            found = {run.__name__[3:]: run(model, rows, Path(scratch)) for run in engines}
            found["float32"] = in_c(model, rows, Path(scratch), float32=True)
        errors = {
            k: np.abs(v[outputs_of(model)].to_numpy(float) - expected).max()
            for k, v in found.items()
        }
        changed = sum((own["prediction"] != model.predict(rows)).sum() for own in found.values())
        if kind is RBFRegressor:
            errors["float32"], changed = errors["float32"] / frame[target].std(), None
        table.append({"model": f"{kind.__name__}, {target}", **errors, "other classes": changed})
    show(table)


if __name__ == "__main__":
    main(__doc__, {"agreement": agreement})
