"""The default runs on f2 and on concrete, through the command line, with MLflow and the report."""

import json
import subprocess
import sys
import tempfile
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import main, nrmse, show, split, timed
from rbfmo import load_model

# The lowest NRMSE that any of our searches has reached with 1 to 13 units.
BEST_KNOWN = [
    0.8567,
    0.7405,
    0.6378,
    0.5221,
    0.4362,
    0.3598,
    0.3152,
    0.2656,
    0.2149,
    0.1531,
    0.08739,
    0.02504,
    0.008549,
]


def rbfmo(folder: str, *arguments: str) -> float:
    command = [sys.executable, "-m", "rbfmo", *arguments]
    return timed(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True))[1]


def summary(folder: str, run: Any) -> Any:
    return json.loads(Path(folder, str(run), "summary.json").read_text())


def f2() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(10):
            rbfmo(folder, f"seed={seed}", f"hydra.run.dir={seed}", "tracking=none", "report=false")
            errors = pd.read_csv(Path(folder, str(seed), "front.csv"), index_col="units")[
                "train_error"
            ]
            ratios = errors.reindex(range(1, 14)) / BEST_KNOWN
            rows.append({
                "seed": seed,
                "NRMSE at 14 units": errors.get(14, np.nan),
                "worst ratio to best known, 1 to 13": ratios.max(skipna=False),
                "search s": summary(folder, seed)["search_seconds"],
            })  # fmt: skip
    show(rows)


def concrete() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(3):
            train, test = split(
                pd.read_csv(str(files("rbfmo.data") / "bundled/concrete.csv")), seed
            )
            train.to_csv(Path(folder, "train.csv"), index=False)
            seconds = rbfmo(
                folder, "problem=concrete", "data.path=train.csv", f"hydra.run.dir={seed}"
            )
            predicted = load_model(Path(folder, str(seed), "model.json")).predict(test)
            rows.append({
                "split": seed,
                "test NRMSE": nrmse(predicted, test["strength_mpa"]),
                "parameters": summary(folder, seed)["metrics"]["parameters"],
                "whole command s": seconds,
            })  # fmt: skip
    show(rows)


def start_up() -> None:
    show([{"rbfmo --help, median s": float(np.median([rbfmo(".", "--help") for _ in range(5)]))}])


if __name__ == "__main__":
    main(__doc__, {"f2": f2, "concrete": concrete, "start_up": start_up})
