"""From a folder of runs to `comparison.csv`, `comparison.html` and `comparison.tex`."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from rbfmo.config.parts import unknown
from rbfmo.data.writer import to_csv
from rbfmo.errors import UserError
from rbfmo.reporting.outcome import Page, Section
from rbfmo.reporting.page import write_page
from rbfmo.runs.comparison.block import Block
from rbfmo.runs.comparison.charts import Charts
from rbfmo.runs.comparison.latex import latex
from rbfmo.runs.comparison.statistics import NO_DIFFERENCE, TOO_FEW, seeds_needed
from rbfmo.runs.comparison.study import Study
from rbfmo.runs.comparison.variants import Result, comparable, group, labels, problem_names
from rbfmo.runs.folder import run_folders
from rbfmo.runs.sweep import Sweep
from rbfmo.runs.tracking.store import home_of
from rbfmo.storage import write_file

_BRIEF = [
    "variant",
    "runs",
    "hypervolume_median",
    "hypervolume_iqr",
    "igd_plus_median",
    "score_median",
    "evaluations_median",
    "seconds_median",
]
_TESTS = (
    "Wilcoxon's signed-rank test on shared seeds (Mann-Whitney if unpaired), with Holm's "
    "correction over this table. The effect is the rank-biserial correlation: 1 if the first "
    "always wins, -1 if it always loses."
)


def compare_runs(
    path: Path, warn: Callable[[str], None], baseline: str | None = None
) -> list[Section]:
    """Write the comparison, and return its short form."""
    folders = {folder: folder.summary() for folder in run_folders(path)}
    results = [
        Result.read(folder)
        for folder, summary in folders.items()
        if summary["status"] == "finished"
    ]
    if not results:
        raise UserError(f"{path} holds no finished run")
    names = labels(sets := comparable(results))
    blocks = [
        Block(group(runs, names), name)
        for runs, name in zip(sets, problem_names(sets), strict=True)
    ]
    variants = list(dict.fromkeys(names[run] for run in results))
    study = Study(blocks, variants, _baseline(baseline, variants))
    brief = []
    if len(blocks) > 1:
        text = (
            f"These runs have {len(blocks)} different problems, sets of data, costs or references. "
            "Runs on different ones are not ranked against each other."
        )
        brief.append(Section("Several problems", text))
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
    details = [_sections(Charts(block, variants), len(blocks) > 1) for block in blocks]
    shared = sum(len(block.variants) > 1 for block in blocks) > 1
    tables = study.sections() if shared else []
    page = [*brief, *tables, *(section for sections in details for section in sections)]
    brief += tables or [sections[0] for sections in details]
    write_file(path / "comparison.csv", to_csv(study.table))
    write_file(path / "comparison.tex", latex(study))
    tests = [
        table.assign(measure=name, problem=block.name)
        for block in blocks
        for name, table in block.tests.items()
    ]
    write_file(path / "comparison_tests.csv", to_csv(pd.concat(tests)))
    lead = f"{len(results)} finished runs of {len(variants)} variants."
    write_page(path / "comparison.html", Page(f"Comparison of {path.resolve().name}", [lead], page))
    if sweep := Sweep.load(path):
        home = home_of(path.absolute(), sweep.mlflow_parent_id)
        replace(sweep, directory=str(home or sweep.directory)).attach(path, warn)
    return brief


def _baseline(wanted: str | None, variants: list[str]) -> str:
    """By its whole name, or by a value that only one variant has. The default is the first."""
    if wanted is None or wanted in variants:
        return wanted or variants[0]
    having = [v for v in variants if wanted in (*v.split(), *re.findall(r"=(\S+)", v))]
    if len(having) != 1:
        raise unknown(f"--baseline: no single variant is {wanted!r}", wanted, variants)
    return having[0]


def _sections(charts: Charts, named: bool) -> list[Section]:
    block = charts.block
    lines = [
        f"Hypervolume (higher is better) is a share of the box up to {block.reference_text}. "
        f"IGD+ is to {block.target_name}. It and the score are better when lower."
    ]
    lines += [f"By {name}: {_summary(table)}" for name, table in block.tests.items() if len(table)]
    sections = [Section("Variants", "\n".join(lines), block.table[_BRIEF])]
    bands = "Median over seeds, with the middle half as a band, for up to ten best variants."
    if len(block.objectives) == 2:
        sections.append(Section("Fronts", bands, draw=charts.fronts))
    elif len(block.objectives) > 2:
        text = "The run of median IGD+, for up to six best variants."
        sections.append(Section("Fronts", text, draw=charts.median_fronts))
    sections.append(Section("Convergence", bands, draw=charts.convergence))
    sections += [
        Section(f"Tests on {name}", _TESTS, table)
        for name, table in block.tests.items()
        if len(table)
    ]
    return [replace(s, title=f"{block.name}: {s.title}") for s in sections] if named else sections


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
