"""`RBFRegressor` with its defaults: against an MLP, on planted networks, and its speed."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import (
    geometric_mean,
    main,
    nrmse,
    on_all_cores,
    show,
    split,
    timed,
    with_peak_memory,
)
from rbfmo import RBFRegressor

UNITS = (8, 16, 32)


def mlp(units: int, X: Any, y: Any, seed: int) -> Any:
    """One tanh layer by L-BFGS, with alpha chosen on the last fifth of the training rows."""

    def fitted(alpha: float, rows: slice) -> Any:
        network = MLPRegressor(
            hidden_layer_sizes=(units,),
            activation="tanh",
            solver="lbfgs",
            max_iter=1000,
            alpha=alpha,
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore"):
            scaled = TransformedTargetRegressor(
                make_pipeline(StandardScaler(), network), transformer=StandardScaler()
            )
            return scaled.fit(X[rows], y[rows])

    cut = int(0.8 * len(y))
    alpha = min(
        (0.01, 0.3, 5), key=lambda alpha: nrmse(fitted(alpha, slice(cut)).predict(X[cut:]), y[cut:])
    )
    return fitted(alpha, slice(None))


def arrays(frame: pd.DataFrame) -> tuple[Any, Any]:
    return frame.iloc[:, :-1].to_numpy(float), frame.iloc[:, -1].to_numpy(float)


def one_split(path: Path, seed: int) -> dict[str, Any]:
    (X, y), (X_test, y_test) = map(arrays, split(pd.read_csv(path), seed))
    ours, seconds = timed(RBFRegressor(random_state=seed).fit, X, y)
    row = {"table": path.stem, "recommended": nrmse(ours.predict(X_test), y_test), "fit s": seconds}
    for units in UNITS:
        row[f"ours {units}"] = nrmse(
            ours.select(max_parameters=units * (X.shape[1] + 2) + 1).predict(X_test), y_test
        )
        row[f"MLP {units}"] = nrmse(mlp(units, X, y, seed).predict(X_test), y_test)
    return row


def compared(paths: list[Path], splits: int) -> pd.DataFrame:
    tasks = [(path, seed) for path in paths for seed in range(splits)]
    table = pd.DataFrame(on_all_cores(one_split, tasks)).groupby("table").median()
    ours, theirs = (table[[f"{who} {units}" for units in UNITS]] for who in ("ours", "MLP"))
    table["ratio"] = [geometric_mean(row) for row in ours.to_numpy() / theirs.to_numpy()]
    table["recommended / best MLP"] = table["recommended"] / theirs.min(axis=1)
    show(table.reset_index())
    return table


def against_the_mlp(data: Path) -> None:
    table = compared(sorted(data.glob("*.csv"), key=lambda path: -path.stat().st_size), 3)
    print(f"Geometric mean of the ratio: {geometric_mean(table['ratio']):.3f}")


def planted(seed: int) -> dict[str, Any]:
    rng = np.random.default_rng(seed)
    inputs, units = 1 + seed % 4, int(rng.integers(5, 13))
    centres, radii = rng.random((units, inputs)), rng.uniform(0.08, 0.3, units) * np.sqrt(inputs)
    X = rng.random((3000, inputs))
    y = np.exp(-((X[:, None] - centres) ** 2).sum(axis=2) / radii**2) @ (
        rng.choice([-1, 1], units) * rng.uniform(0.5, 2, units)
    )
    ours, seconds = timed(RBFRegressor(random_state=0).fit, X[:1000], y[:1000])
    error = nrmse(ours.predict(X[1000:]), y[1000:])
    return {
        "inputs": inputs,
        "units": units,
        "units found": len(ours.model_.network.units),
        "test NRMSE": error,
        "fit s": seconds,
    }


def recovery(_: Path) -> None:
    rows = on_all_cores(planted, [(seed,) for seed in range(20)])
    show(rows)
    print(f"Below 1e-4: {sum(row['test NRMSE'] < 1e-4 for row in rows)} of {len(rows)}")


def friedman(rows: int, inputs: int, noise: float) -> dict[str, Any]:
    """Friedman's first function, which depends on five inputs."""
    rng = np.random.default_rng(0)
    X = rng.random((rows + 2000, inputs))
    y = (
        10 * np.sin(np.pi * X[:, 0] * X[:, 1])
        + 20 * (X[:, 2] - 0.5) ** 2
        + 10 * X[:, 3]
        + 5 * X[:, 4]
    )
    ours, seconds = timed(
        RBFRegressor(random_state=0).fit, X[:rows], y[:rows] + rng.normal(0, noise, rows)
    )
    error = nrmse(ours.predict(X[rows:]), y[rows:])
    return {
        "rows": rows,
        "inputs": inputs,
        "noise": noise,
        "inputs used": len(ours.model_.used_inputs),
        "NRMSE from the truth": error,
        "fit s": seconds,
    }


def speed(data: Path) -> None:
    cases = [(1000, 8, 0.0), (1000, 8, 0.5), (1000, 50, 0.5), (10_000, 8, 0.5), (100_000, 8, 0.5)]
    measured = [with_peak_memory(friedman, *case) for case in cases]
    show([{**row, "peak MB": memory} for row, memory in measured])
    X, y = arrays(pd.read_csv(data / "kin8nm.csv").head(1000))
    smooth = np.sin(X @ np.linspace(0.1, 0.4, 8) + 0.3 * X[:, 2] * X[:, 3]) * np.exp(
        0.2 * X[:, 0] * X[:, 1]
    )
    seconds = timed(RBFRegressor(random_state=0).fit, X, smooth)[1]
    print(f"1,000 rows of a noise-free function of all 8 inputs: {seconds:.1f} s")
    print(f"1,000 rows of kin8nm: {timed(RBFRegressor(random_state=0).fit, X, y)[1]:.1f} s")


def workers(data: Path) -> None:
    X, y = arrays(split(pd.read_csv(data / "kin8nm.csv"), 0)[0])
    (one, slow), (two, fast) = (
        timed(RBFRegressor(random_state=0, n_jobs=n).fit, X, y) for n in (1, 2)
    )
    show(
        [
            {
                "one worker s": slow,
                "two workers s": fast,
                "ratio": slow / fast,
                "same front": one.front_.equals(two.front_),
            }
        ]
    )


if __name__ == "__main__":
    main(
        __doc__,
        {
            "mlp": against_the_mlp,
            "recovery": recovery,
            "speed": speed,
            "workers": workers,
        },
        data=True,
    )
