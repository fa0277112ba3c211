"""What the benchmarks share."""

import argparse
import resource
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from joblib.externals.loky import ProcessPoolExecutor

from rbfmo.config.composition.compose import compose
from rbfmo.reporting.display import display
from rbfmo.runs.config import load_config


def main(
    description: str | None, sections: Mapping[str, Callable[..., None]], *, data: bool = False
) -> None:
    parser = argparse.ArgumentParser(description=description)
    if data:
        parser.add_argument(
            "data", type=Path, help="a folder of CSV files, each with its target last"
        )
    parser.add_argument("--only", nargs="+", choices=sections, default=list(sections))
    arguments = parser.parse_args()
    for name in arguments.only:
        print(f"\n## {name}\n", flush=True)
        sections[name](*([arguments.data] if data else []))


def search(*overrides: str) -> Any:
    return load_config(compose(*overrides)).experiment()


def on_all_cores(function: Callable[..., Any], tasks: Iterable[Sequence[Any]]) -> list[Any]:
    return Parallel(-1)(delayed(function)(*task) for task in tasks)


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    began = time.perf_counter()
    return function(*arguments), time.perf_counter() - began


def with_peak_memory(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """Run in a new process, and return the result and that process's peak in MB (on Linux)."""

    def measured() -> tuple[Any, float]:
        return function(*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    with ProcessPoolExecutor(1) as executor:
        return executor.submit(measured).result()


def split(frame: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    order, cut = np.random.default_rng(seed).permutation(len(frame)), int(0.8 * len(frame))
    return frame.iloc[order[:cut]], frame.iloc[order[cut:]]


def parts(frame: pd.DataFrame, seed: int) -> tuple[Any, Any, Any, Any]:
    """X and y to train, and to test: 70% of the rows, at most 2,000, and up to 4,000 others."""
    order = np.random.default_rng(100 + seed).permutation(len(frame))
    cut = min(2_000, int(0.7 * len(frame)))
    train, test = frame.iloc[order[:cut]], frame.iloc[order[cut : cut + 4_000]]
    return train.iloc[:, :-1], train.iloc[:, -1], test.iloc[:, :-1], test.iloc[:, -1]


def nrmse(predicted: Any, actual: Any) -> float:
    return float(np.sqrt(np.mean((predicted - actual) ** 2)) / np.std(actual))


def geometric_mean(values: Any) -> float:
    return float(np.exp(np.mean(np.log(np.asarray(values, float)))))


def show(rows: Any) -> None:
    """Print a Markdown table."""
    shown = display(pd.DataFrame(rows))
    for cells in (shown.names, ["---"] * len(shown.names), *shown.rows):
        print("|", " | ".join(cells), "|", flush=True)
    print()
