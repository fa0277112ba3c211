"""The tuning paper's result on fresh folds, and its figure, from a finished `credit_tuning`."""

import argparse
import json
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.harness import on_all_cores, search, show
from rbfmo.evolution.engines.serial import Serial
from rbfmo.reporting.charts import chart

FRESH_SEEDS = range(5)  # the study's own seeds are drawn from 2^31


def loss(params: dict[str, float], seed: int) -> float:
    overrides = (f"{key}={value}" for key, value in params.items())
    return search("experiment=rules_paper", f"seed={seed}", *overrides).run(Serial()).score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("figures", type=Path)
    arguments = parser.parse_args()
    _, *lines = map(json.loads, (arguments.folder / "trials.jsonl").read_text().splitlines())
    trials = pd.DataFrame(lines).dropna(subset="value").sort_values("number")
    rows = []
    for name, role in (
        ("defaults", "start"),
        ("best grid point", "design"),
        ("best descent", "descent"),
    ):
        best = trials[trials["role"] == role].sort_values("value").iloc[0]
        fresh = pd.Series(on_all_cores(loss, [(best["params"], seed) for seed in FRESH_SEEDS]))
        figures = {
            "in the study": best["value"],
            "fresh": fresh.mean(),
            "standard error": fresh.sem(),
        }
        rows.append({"settings": name, **best["params"], **figures})
    show(rows)

    def figure(axes: Any) -> None:
        grid = trials[trials["role"] == "design"]
        grid = grid.iloc[
            pd.DataFrame(list(grid["params"]))
            .sort_values(["problem.lambda_", "problem.w6", "search.crossover_probability"])
            .index
        ]
        descents = trials[trials["role"] == "descent"]["value"].to_numpy()
        axes.plot(range(len(grid)), grid["value"], ".-", label="grid")
        axes.plot(range(len(grid), len(grid) + len(descents)), descents, "o", label="descent")
        axes.set(xlabel="grid points by λ, then w6, then crossover", ylabel="ten-fold loss")
        axes.legend()

    (arguments.figures / "tuning_figure_1.png").write_bytes(chart(figure, "png"))


if __name__ == "__main__":
    main()
