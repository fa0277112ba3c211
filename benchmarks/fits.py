"""The CPU time of a default fit beside an earlier version's, and how time and memory grow."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import rbfmo
from benchmarks.classes import GERMAN_CREDIT, OURS
from benchmarks.harness import geometric_mean, main, on_all_cores, parts, show, with_peak_memory

_FIT = """
import sys, time, pandas, rbfmo
table = pandas.read_csv(sys.stdin)
estimator, y = getattr(rbfmo, sys.argv[1])(random_state=0), table.pop(table.columns[-1])
began = time.process_time()
estimator.fit(table, y)
print(time.process_time() - began)
"""


def cpu_seconds(checkout: Path, estimator: str, X: pd.DataFrame, y: Any) -> float:
    """In a new process, with whatever the fit itself imports."""
    result = subprocess.run(
        [sys.executable, "-c", _FIT, estimator],
        input=X.assign(**{"the target": y}).to_csv(index=False),
        cwd=checkout,
        capture_output=True,
        text=True,
        check=True,
    )
    return float(result.stdout)


def one_table(path: Path, classes: bool) -> dict[str, Any]:
    """The yardstick is the regressor in the folder EARLIER; for classes, on their codes."""
    X, y, _, _ = parts(pd.read_csv(path), 0)
    target = pd.factorize(y)[0] if classes else y
    earlier = cpu_seconds(Path(os.environ["EARLIER"]), "RBFRegressor", X, target)
    names = [kind.__name__ for kind in OURS.values()] if classes else ["RBFRegressor"]
    fitting = (name for name in names if name != "ScorecardClassifier" or y.nunique() == 2)
    ratios = {name: cpu_seconds(Path.cwd(), name, X, y) / earlier for name in fitting}
    return {"table": path.stem, "earlier s": earlier, **ratios}


def against_earlier(data: Path) -> None:
    tasks = [(path, False) for path in sorted(data.glob("regression/*.csv"))]
    tasks += [(path, True) for path in (*sorted(data.glob("classification/*.csv")), GERMAN_CREDIT)]
    table = pd.DataFrame(on_all_cores(one_table, tasks)).set_index("table")
    table.loc["all"] = table.agg(lambda own: geometric_mean(own.dropna()))
    show(table.reset_index())


def friedman(estimator: str, rows: int) -> float:
    """Friedman's first function of 10 inputs, with noise; for classes, its upper third."""
    rng = np.random.default_rng(0)
    a, b, c, d, e, *_ = (X := rng.random((rows, 10))).T
    y = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e + rng.normal(0, 1, rows)
    unfitted, began = getattr(rbfmo, estimator)(random_state=0), time.process_time()
    unfitted.fit(X, y if estimator == "RBFRegressor" else y > np.quantile(y, 2 / 3))
    return time.process_time() - began


def growth(_: Path) -> None:
    rows = []
    for name in ("RBFRegressor", *(kind.__name__ for kind in OURS.values())):
        small, medium, large = (with_peak_memory(friedman, name, 10**n) for n in (3, 4, 5))
        rows.append({
            "estimator": name,
            "10,000 rows over 1,000": medium[0] / small[0],
            "100,000 over 10,000": large[0] / medium[0],
            "peak MB at 100,000": large[1],
        })  # fmt: skip
    show(rows)


if __name__ == "__main__":
    main(__doc__, {"earlier": against_earlier, "growth": growth}, data=True)
