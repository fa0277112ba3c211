"""From a folder of runs to `comparison.csv` and `comparison.html`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from rbfmo.data.writer import to_csv
from rbfmo.errors import UserError
from rbfmo.reporting.outcome import Section
from rbfmo.reporting.page import write_page
from rbfmo.runs.comparison.block import Block
from rbfmo.runs.comparison.statistics import NO_DIFFERENCE, TOO_FEW, seeds_needed
from rbfmo.runs.comparison.variants import Result, comparable, group, labels
from rbfmo.runs.folder import run_folders
from rbfmo.runs.sweep import Sweep
from rbfmo.runs.tracking.store import home_of
from rbfmo.storage import write_file

_BRIEF = [
    "variant",
    "runs",
    "hypervolume_median",
    "hypervolume_iqr",
    "score_median",
    "evaluations_median",
    "seconds_median",
]
_TESTS = (
    "Wilcoxon's signed-rank test on shared seeds (Mann-Whitney if unpaired), with Holm's "
    "correction over this table. The effect is the rank-biserial correlation: 1 if the first "
    "always wins, -1 if it always loses."
)


def compare_runs(path: Path, warn: Callable[[str], None]) -> list[Section]:
    """Write the comparison, and return its short form."""
    folders = {folder: folder.summary() for folder in run_folders(path)}
    results = [
        Result.read(folder)
        for folder, summary in folders.items()
        if summary["status"] == "finished"
    ]
    if not results:
        raise UserError(f"{path} holds no finished run")
    names = labels(results)
    blocks = [Block(group(runs, names)) for runs in comparable(results)]
    brief = []
    if len(blocks) > 1:
        text = (
            f"These runs used {len(blocks)} different sets of data, objectives, costs or "
            "references. Each set is compared on its own; "
            "runs from different sets are not ranked against each other."
        )
        brief.append(Section("Different data", text))
    unfinished = [
        (
            str(folder.path.relative_to(path)),
            summary["name"],
            summary["status"],
            summary.get("error"),
        )
        for folder, summary in folders.items()
        if summary["status"] != "finished"
    ]
    if unfinished:
        table = pd.DataFrame(unfinished, columns=["folder", "run", "status", "error"])
        brief.append(
            Section("Failed or unfinished runs", "These are left out of the comparison.", table)
        )
    page = list(brief)
    for number, block in enumerate(blocks, start=1):
        sections = [
            replace(s, title=f"Set {number}: {s.title}") if len(blocks) > 1 else s
            for s in _sections(block)
        ]
        brief.append(sections[0])
        page += sections
    write_file(path / "comparison.csv", to_csv(pd.concat(block.table for block in blocks)))
    tests = [table.assign(measure=name) for block in blocks for name, table in block.tests.items()]
    write_file(path / "comparison_tests.csv", to_csv(pd.concat(tests)))
    lead = f"{len(results)} finished runs of {len(set(names.values()))} variants."
    write_page(path / "comparison.html", f"Comparison of {path.resolve().name}", lead, page)
    if sweep := Sweep.load(path):
        home = home_of(path.absolute(), sweep.mlflow_parent_id)
        replace(sweep, directory=str(home or sweep.directory)).attach(path, warn)
    return brief


def _sections(block: Block) -> list[Section]:
    reference = ", ".join(
        f"{n} {v:.4g}" for n, v in zip(block.objectives, block.reference, strict=True)
    )
    lines = [
        f"Hypervolume (higher is better) is a share of the box up to {reference}. "
        "A lower score is better."
    ]
    lines += [f"By {name}: {_summary(table)}" for name, table in block.tests.items() if len(table)]
    sections = [Section("Variants", "\n".join(lines), block.table[_BRIEF])]
    bands = "Median over seeds, with the middle half as a band, for up to ten best variants."
    if len(block.objectives) == 2:
        sections.append(Section("Fronts", bands, draw=block.draw_fronts))
    sections.append(Section("Convergence", bands, draw=block.draw_convergence))
    return sections + [
        Section(f"Tests on {name}", _TESTS, table)
        for name, table in block.tests.items()
        if len(table)
    ]


def _summary(tests: pd.DataFrame) -> str:
    verdicts = tests["verdict"]
    if (verdicts == TOO_FEW).all():
        return f"{TOO_FEW}; at least {seeds_needed(len(tests))} per variant are needed."
    differing = tests[~verdicts.isin([NO_DIFFERENCE, TOO_FEW])]
    if differing.empty:
        return f"{NO_DIFFERENCE}."
    if len(differing) > 3:
        return f"{len(differing)} of {len(tests)} pairs differ."
    pairs = (
        f"{row.first} beats {row.second}"
        if row.verdict.startswith("first")
        else f"{row.second} beats {row.first}"
        for row in differing.itertuples()
    )
    return "; ".join(pairs) + (
        "." if len(differing) == len(tests) else f"; otherwise {NO_DIFFERENCE}."
    )
