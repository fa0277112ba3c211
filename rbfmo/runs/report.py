"""`report.html`: the problem's own sections, then those that every search has."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from rbfmo.config.job import Job
from rbfmo.evolution.state import State
from rbfmo.problems.slow.guided import GuidedSearch
from rbfmo.problems.slow.search import SlowSearch
from rbfmo.reporting.outcome import SEARCH, Outcome, Page, Section
from rbfmo.reporting.page import write_page
from rbfmo.runs.config import Experiment, flatten
from rbfmo.runs.contributions import contributions
from rbfmo.runs.results import front_table, history_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_LEGEND = 10


def write_report(
    folder: Path, job: Job, search: Experiment, state: State, outcome: Outcome, status: str
) -> None:
    history = history_table(search, state)

    def draw_convergence(axes: Axes) -> None:
        for name, island in history.groupby("island", sort=False):
            axes.plot(island["generation"], island["hypervolume"], label=name)
        axes.set(xlabel="generation", ylabel="hypervolume")
        if len(state.islands) <= _MAX_LEGEND:
            axes.legend(title="island")

    reference = search.problem.point_text(state.reference)
    settings = pd.DataFrame(
        [(k, str(v)) for k, v in flatten(job.settings).items()], columns=["setting", "value"]
    )
    text = f"What each island's population dominates, up to {reference}. Higher is better."
    convergence = Section("Convergence", text, draw=[draw_convergence])
    guided = isinstance(search, GuidedSearch)  # it has no islands, and shows its own progress
    account = (
        f"{job.name}\n{status.capitalize()} after {state.evaluations:,} evaluations"
        + f", {state.generation} generations and {state.migrations} migrations" * (not guided)
        + f", in {state.seconds:.1f} s. Score {outcome.score:.4g} (lower is better)."
    )
    details = [
        Section("The run", account),
        *([] if guided else [convergence, *contributions(search, state)]),
        Section("Settings", table=settings),
    ]
    title, lead, own = search.report(outcome)
    sections = [
        *own,
        Section("The front, row by row", outcome.legend(), front_table(outcome)),
        *(search.evaluation_sections(state) if isinstance(search, SlowSearch) else []),
        *([Section("The data", "\n".join(search.notes))] if search.notes else []),
        *(replace(section, fold=SEARCH) for section in details),
    ]
    if status != "finished":
        lead = ["The run was stopped early, so these are only the best results so far.", *lead]
    write_page(folder / "report.html", Page(title, lead, sections), folder / "plots")
