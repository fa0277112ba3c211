"""The default runs on f2 and on concrete, through the command line, with MLflow and the report."""

import compileall
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import geometric_mean, main, nrmse, show, split, timed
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


def rbfmo(folder: str, *arguments: str, **variables: str) -> float:
    command, environment = [sys.executable, "-m", "rbfmo", *arguments], os.environ | variables
    return timed(
        lambda: subprocess.run(
            command, cwd=folder, env=environment, check=True, capture_output=True
        )
    )[1]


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


def against_earlier() -> None:
    """`EARLIER` names a checkout of version 0.1.0. The two take turns, and both are compiled."""
    checkouts = {"earlier": os.environ["EARLIER"], "now": str(Path(__file__).parents[1])}
    for checkout in checkouts.values():
        for package in ("rbfmo", "surrogate", "hydra_plugins"):
            compileall.compile_dir(Path(checkout, package), quiet=2)
    rows = []
    for settings in ((), ("problem=concrete",), ("problem=german_credit",)):
        seconds = defaultdict(list)
        for _, (version, checkout) in product(range(3), checkouts.items()):
            with tempfile.TemporaryDirectory() as folder:
                for which in ("first", "second"):  # the first run in a folder makes mlflow.db
                    seconds[version, which].append(rbfmo(folder, *settings, PYTHONPATH=checkout))
        medians = {key: float(np.median(own)) for key, own in seconds.items()}
        rows.append({"command": " ".join(["rbfmo", *settings]), "s": medians["now", "first"]} | {
            f"{which} run, over 0.1.0's": medians["now", which] / medians["earlier", which]
            for which in ("first", "second")
        })  # fmt: skip
    means = pd.DataFrame(rows).iloc[:, 2:].apply(geometric_mean)
    show([*rows, {"command": "geometric mean", **means}])


def start_up() -> None:
    show([{"rbfmo --help, median s": float(np.median([rbfmo(".", "--help") for _ in range(5)]))}])


if __name__ == "__main__":
    main(
        __doc__, {"f2": f2, "concrete": concrete, "start_up": start_up, "earlier": against_earlier}
    )
