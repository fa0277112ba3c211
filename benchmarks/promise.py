"""Whether the promised error holds on new rows, and what one wild cell costs."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import geometric_mean, main, on_all_cores, show
from rbfmo import RBFRegressor

SPLITS = 4


def parts(path: Path, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """70% of the rows train, at most 2,000, and up to 4,000 others test."""
    frame = pd.read_csv(path).astype(float)
    order = np.random.default_rng(100 + seed).permutation(len(frame))
    cut = min(2_000, int(0.7 * len(frame)))
    return frame.iloc[order[:cut]].copy(), frame.iloc[order[cut : cut + 4_000]]


def rmse(estimator: Any, train: pd.DataFrame, test: pd.DataFrame) -> float:
    predicted = estimator.fit(train.iloc[:, :-1], train.iloc[:, -1]).predict(test.iloc[:, :-1])
    return float(np.sqrt(np.mean((predicted - test.iloc[:, -1]) ** 2)))


def one_split(path: Path, seed: int) -> dict[str, Any]:
    train, test = parts(path, seed)
    error = rmse(ours := RBFRegressor(random_state=seed), train, test)
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-4, 4, 17)))
    promise = ours.model_.promise
    return {
        "table": path.stem,
        "test NRMSE": error / test.iloc[:, -1].std(ddof=0),
        "over ridge": error / rmse(ridge, train, test),
        "over the promise": error / promise.error,
        "range": promise.high / promise.error,
        "parameters": ours.model_.sizes["parameters"],
        "in the range": promise.low <= error <= promise.high,
        "wild cells": sum("far outside" in note for note in ours.notes_),
    }


def promise(data: Path) -> None:
    tasks = [(path, seed) for path in sorted(data.glob("*.csv")) for seed in range(SPLITS)]
    runs = pd.DataFrame(on_all_cores(one_split, tasks))
    means: dict[str, Any] = dict.fromkeys(runs.columns[1:-2], geometric_mean)
    means |= dict.fromkeys(runs.columns[-2:], "sum")
    show(pd.concat([runs, runs.assign(table="~ all")]).groupby("table").agg(means).reset_index())


def one_wild_cell(path: Path, seed: int) -> dict[str, Any]:
    train, test = parts(path, seed)
    row: dict[str, Any] = {"table": path.stem}
    clean = rmse(RBFRegressor(random_state=seed), train, test)
    strongest = train.corr().iloc[:-1, -1].abs().argmax()
    for name, column, value in (
        ("9999 as a target", -1, 9999),
        ("-999 in an input", strongest, -999),
    ):
        spoilt = train.copy()
        spoilt.iloc[0, column] = value
        row[name] = rmse(RBFRegressor(random_state=seed), spoilt, test) / clean
    return row


def wild(data: Path) -> None:
    show(on_all_cores(one_wild_cell, [(path, 0) for path in sorted(data.glob("*.csv"))]))


if __name__ == "__main__":
    main(__doc__, {"promise": promise, "wild": wild}, data=True)
