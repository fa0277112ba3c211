"""The island paper's five orderings and two figures, from a finished `rbfmo -cn island_study`."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import show
from rbfmo.reporting.charts import chart
from rbfmo.runs.comparison.block import Block
from rbfmo.runs.comparison.charts import Charts
from rbfmo.runs.comparison.statistics import ALPHA, holm, two_sample_test
from rbfmo.runs.comparison.variants import Result, group
from rbfmo.runs.folder import run_folders

X1, X2, MIXED = "sequential_x1", "sequential_x2", "sequential_mixed"
INTERVALS = (40, 20, 10, 5)
SMALL, LARGE = range(1, 6), range(15, 31)  # units

# (ordering, the variant said to be better, the one said to be worse, measure)
CLAIMS = [
    (1, X1, X2, "small"),
    (1, X2, X1, "largest size"),
    (2, MIXED, X1, "hypervolume"),
    (2, MIXED, X2, "hypervolume"),
    (2, X2, MIXED, "large"),
    *((3, "p1", rival, "hypervolume") for rival in (X1, X2, MIXED)),
    (3, "p1 / 10", "p1 / 5", "hypervolume"),
    (3, "p1 / 10", "p1 / 40", "hypervolume"),
    *((4, rival, "p3", "hypervolume") for rival in ("p1", "p2", "p4")),
    (5, "p2 / 40", "p2 / 5", "hypervolume"),
    (5, "p4 / 5", "p4 / 40", "hypervolume"),
    (5, "p2 / 40", "p4 / 5", "small"),
    (5, "p4 / 5", "p2 / 40", "large"),
    (5, "p4 / 5", "p2 / 40", "points"),
]


def label(run: Result) -> str:
    return (
        " / ".join(
            run.overrides[key] for key in ("islands", "migration.interval") if key in run.overrides
        )
        or "memetic"
    )


def error_within(sizes: range, run: Result, budget: float) -> float:
    front = run.front(budget)
    return float(np.mean([front[front[:, 1] <= size, 0].min(initial=1.0) for size in sizes]))


def verdicts(block: Block, budget: float) -> list[str]:
    measures: dict[str, Callable[[Result], float]] = {
        "hypervolume": lambda run: block.hypervolume(run, budget),
        "small": lambda run: -error_within(SMALL, run, budget),
        "large": lambda run: -error_within(LARGE, run, budget),
        "largest size": lambda run: float(run.front(budget)[:, 1].max()),
        "points": lambda run: len(run.front(budget)),
    }

    def sample(name: str, measure: str) -> dict[int, float]:
        """A parallel variant without an interval stands for its mean over the four."""
        members = [
            runs for other, runs in block.variants.items() if name in (other, other.split(" / ")[0])
        ]
        return {
            seed: float(np.mean([measures[measure](runs[seed]) for runs in members]))
            for seed in members[0]
        }

    tests = [
        two_sample_test(sample(better, measure), sample(worse, measure))
        for _, better, worse, measure in CLAIMS
    ]
    return [
        f"{'not shown' if p >= ALPHA else 'holds' if test.effect > 0 else 'reversed'} "
        f"({test.effect:+.2f})"
        for test, p in zip(tests, holm([test.p for test in tests]), strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the study, and a sweep of default runs")
    parser.add_argument("figures", type=Path)
    arguments = parser.parse_args()
    runs = [Result.read(folder) for folder in run_folders(arguments.folder)]
    block = Block(group(runs, {run: label(run) for run in runs}))
    table = block.table[
        [
            "variant",
            "runs",
            "hypervolume_median",
            "hypervolume_iqr",
            "equal_hypervolume_median",
            "evaluations_median",
            "seconds_median",
        ]
    ]
    for size in (4, 8, 14):
        errors = block.measure(partial(error_within, range(size, size + 1), budget=np.inf))
        table = table.assign(
            **{
                f"{size} units": [
                    np.median(list(errors[name].values())) for name in table["variant"]
                ]
            }
        )
    show(table)
    columns = [
        "ordering",
        "better",
        "worse",
        "measure",
        "as in the paper",
        f"at {block.budget:,} evaluations",
    ]
    rows = zip(CLAIMS, verdicts(block, np.inf), verdicts(block, block.budget), strict=True)
    show([dict(zip(columns, (*claim, *found), strict=True)) for claim, *found in rows])

    def figure(names: list[str], axes: Any) -> None:
        Charts(block, names, names).fronts(axes)
        axes.set(xlim=(0, 40), ylabel="NRMSE")

    for name, names in (
        ("island_figure_3", [X1, X2, MIXED, *(f"p1 / {interval}" for interval in INTERVALS)]),
        ("island_figure_4", [f"p{n} / {interval}" for n in range(1, 5) for interval in (40, 5)]),
    ):
        (arguments.figures / f"{name}.png").write_bytes(chart(partial(figure, names), "png"))


if __name__ == "__main__":
    main()
