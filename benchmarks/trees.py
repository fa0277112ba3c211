"""`RBFRegressor`'s defaults against boosted trees and ridge, and on columns of many decades."""

from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import geometric_mean, main, nrmse, on_all_cores, parts, show
from rbfmo import RBFRegressor

SPLITS = 3
BOOSTING = {
    "learning_rate": 0.06,
    "min_data_in_leaf": 5,
    "feature_fraction": 0.7,
    "bagging_fraction": 0.8,
    "bagging_freq": 1,
    "num_threads": 1,
    "verbose": -1,
}


def boosted(X: Any, y: Any, seed: int) -> lightgbm.Booster:
    """With 4 or 24 leaves, and that and the rounds chosen on three folds."""

    def tried(leaves: int) -> tuple[float, int, dict[str, Any]]:
        settings = {**BOOSTING, "objective": "l2", "num_leaves": leaves, "seed": seed}
        stop: Any = [lightgbm.early_stopping(50, verbose=False)]
        curve: Any = lightgbm.cv(
            settings, lightgbm.Dataset(X, y), 1_500, nfold=3, stratified=False, callbacks=stop
        )["valid l2-mean"]
        return curve[-1], len(curve), settings

    _, rounds, settings = min(map(tried, (4, 24)), key=lambda found: found[0])
    return lightgbm.train(settings, lightgbm.Dataset(X, y), rounds)


def one_split(path: Path, seed: int) -> dict[str, Any]:
    X, y, X_test, y_test = (part.to_numpy(float) for part in parts(pd.read_csv(path), seed))
    ours = RBFRegressor(random_state=seed).fit(X, y)
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-4, 4, 17))).fit(X, y)
    error, promise = nrmse(ours.predict(X_test), y_test), ours.model_.promise
    low, high = ours.predict_interval(X_test).T
    return {
        "table": path.stem,
        "test NRMSE": error,
        "over LightGBM": error / nrmse(boosted(X, y, seed).predict(X_test), y_test),
        "over ridge": error / nrmse(ridge.predict(X_test), y_test),
        "over the promise": error * y_test.std() / promise.error,
        "parameters": ours.model_.sizes["parameters"],
        "in the intervals": np.mean((low <= y_test) & (y_test <= high)),
        "in the range": promise.low <= error * y_test.std() <= promise.high,
        "log link": ours.model_.task.link == "log",
    }


def tables(data: Path) -> None:
    paths = sorted(data.glob("*.csv"), key=lambda path: -path.stat().st_size)
    runs = pd.DataFrame(on_all_cores(one_split, [(p, s) for p in paths for s in range(SPLITS)]))
    means: dict[str, Any] = dict.fromkeys(runs.columns[1:5], geometric_mean)
    means |= {"parameters": "median", "in the intervals": "mean"}
    means |= dict.fromkeys(runs.columns[-2:], "sum")
    show(pd.concat([runs, runs.assign(table="~ all")]).groupby("table").agg(means).reset_index())


def decades(case: str, noise: float, seed: int) -> dict[str, Any]:
    """600 rows train, and 3,000 test."""
    rng, train, test = np.random.default_rng(seed), slice(600), slice(600, None)
    if case == "an input of six decades":
        logged = rng.random((3_600, 3)) * [6, 1, 1] - [3, 0, 0]
        a, b, c = logged.T
        X = np.column_stack([10**a, b, c])
        y = by_hand = np.sin(1.5 * a) + 0.4 * a * b + c + rng.normal(0, noise, len(a))
    else:
        logged = (
            rng.normal(size=(3_600, 3)) if "normal" in case else rng.uniform(0, 4.6, (3_600, 3))
        )
        by_hand = 1 + logged @ [1.5, -1, 0.5] + rng.normal(0, noise, len(logged))
        X, y = np.exp(logged), np.exp(by_hand)
    ours = RBFRegressor(random_state=seed).fit(X[train], y[train])
    helped = (
        RBFRegressor(random_state=seed).fit(logged[train], by_hand[train]).predict(logged[test])
    )
    rival = nrmse(helped if by_hand is y else np.exp(helped), y[test])
    return {"case": case, "noise": noise, "ratio": nrmse(ours.predict(X[test]), y[test]) / rival}


def scales(_: Path) -> None:
    cases = ("an input of six decades", "a power law, lognormal inputs", "a power law, two decades")
    tasks = [(case, noise, s) for case in cases for noise in (0.01, 0.1) for s in range(SPLITS)]
    ratios = pd.DataFrame(on_all_cores(decades, tasks)).groupby(["case", "noise"])["ratio"]
    show(ratios.agg(over_the_logged_table=geometric_mean, worst="max").reset_index())


if __name__ == "__main__":
    main(__doc__, {"tables": tables, "scales": scales}, data=True)
