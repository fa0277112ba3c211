"""What the report says of dear evaluations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rbfmo.evolution.indicators import hypervolume
from rbfmo.problems.slow import modelled
from rbfmo.problems.slow.evaluation import Evaluation
from rbfmo.problems.slow.ledger import TABLE, Ledger
from rbfmo.problems.variables.problem import VariableProblem
from rbfmo.reporting.outcome import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MARKS = {"ok": ".C0", "infeasible": "+C1", "failed": "xC3", "timeout": "xk"}
_STEPS, _MOST_LISTED, _MOST_DRAWN = 200, 30, 20
_LEAST_MODELLED, _MOST_MODELLED, _MOST_OUTPUTS = 8, 200, 12


def counts(ledger: Ledger) -> dict[str, int]:
    found = Counter(each.status for each in ledger.made)
    return {status: found[status] for status in _MARKS}


def summary(ledger: Ledger) -> Section:
    text = ", ".join(f"{count:,} {status}" for status, count in counts(ledger).items() if count)
    if ledger.given:
        text = f"{text or 'None made'}, and {len(ledger.given):,} given"
    text += f". All are in {TABLE}."
    if failed := [each for each in ledger.made if each.failed]:
        text += f"\nThe last failure, number {failed[-1].number}: {failed[-1].message}"
    return Section("Evaluations", text)


def sections(problem: VariableProblem, ledger: Ledger, reference: Sequence[float]) -> list[Section]:
    limits = problem.point_text(reference)
    parts = [
        Section("Every result", draw=partial(_draw_results, problem, ledger.evaluations)),
        Section(
            "Progress",
            f"The volume that the results so far dominate, up to {limits}. Higher is better.",
            draw=partial(_draw_progress, ledger, reference),
        ),
        _importance(problem, ledger.evaluations),
        Section(
            "Where it looked",
            "Each evaluation's variables, from their lowest value or first option to their last.",
            draw=partial(_draw_variables, problem, ledger.evaluations),
        ),
    ]
    if any(failed := [each.failed for each in ledger.evaluations]):
        header, *rows = ledger.rows()
        table = pd.DataFrame(rows, columns=header)[failed].dropna(axis=1, how="all")
        text = f"The first {_MOST_LISTED} of {len(table)}." * (len(table) > _MOST_LISTED)
        shown = table.drop(columns=ledger.column("finished")).head(_MOST_LISTED)
        parts.append(Section("Failures", text, shown))
    return parts


def _scatter(axes: Axes, points: Sequence[tuple[str, float, float]]) -> None:
    for status, mark in _MARKS.items():
        if shown := [point for own, *point in points if own == status]:
            axes.plot(*np.transpose(shown), mark, label=status, markersize=6, alpha=0.7)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def _draw_results(problem: VariableProblem, evaluations: Sequence[Evaluation], axes: Axes) -> None:
    """The first two objectives, or a single one over time."""
    names = problem.objectives[:2]
    points = [
        (each.status, *[each.number or 0, *(each.outputs[name] for name in names)][-2:])
        for each in evaluations
        if not each.failed
    ]
    _scatter(axes, points)  # type: ignore[arg-type]
    labels = ["evaluation", *names][-2:]
    for values, axis, label in zip(np.array([p[1:] for p in points]).T, "xy", labels, strict=True):
        wide = label != "evaluation" and values.max() > 100 * values.min() > 0
        axes.set(**{f"{axis}label": label, f"{axis}scale": "log" if wide else "linear"})


def _draw_progress(ledger: Ledger, reference: Sequence[float], axes: Axes) -> None:
    made, solutions = ledger.made, [each.solution for each in ledger.evaluations]
    given = len(solutions) - len(made)
    steps = np.unique(np.linspace(0, len(made), _STEPS).round().astype(int))
    volumes = [hypervolume(solutions[: given + step], reference, 256) for step in steps]
    axes.step(steps, volumes, where="post", color="0.6")
    heights = np.interp(np.arange(len(made)) + 1, steps, volumes)
    _scatter(axes, [(each.status, n + 1, heights[n]) for n, each in enumerate(made)])
    axes.set(xlabel="evaluations", ylabel="hypervolume")


def _draw_variables(
    problem: VariableProblem, evaluations: Sequence[Evaluation], axes: Axes
) -> None:
    space, offsets = problem.space, dict(zip(_MARKS, (-0.24, -0.08, 0.08, 0.24), strict=True))
    ranges = np.where(space.high > space.low, space.high - space.low, 1)
    names = space.names[:_MOST_DRAWN]
    points = [
        (each.status, column + offsets[each.status], share)
        for each in evaluations
        for column, share in enumerate(((each.solution.genome - space.low) / ranges)[: len(names)])
    ]
    _scatter(axes, points)
    axes.set_xticks(range(len(names)), names, rotation=45 * (len(names) > 6))
    axes.set_yticks([0, 1], ["lowest", "highest"])


def _importance(problem: VariableProblem, evaluations: Sequence[Evaluation]) -> Section:
    title, sound = "Which variables matter", [each for each in evaluations if not each.failed]
    if not modelled.has_torch():
        return Section(title, "This part needs PyTorch.")
    if modelled.coordinates(problem) > modelled.MOST_COORDINATES:
        return Section(title, "There are too many variables to tell.")
    if len(sound) < _LEAST_MODELLED:
        return Section(title, "There are too few results to tell.")
    sound = sound[:: -(-len(sound) // _MOST_MODELLED)]
    outputs = [name for name in sound[0].outputs if all(name in each.outputs for each in sound)]
    shares = modelled.Modelled(problem, sound, outputs=outputs[:_MOST_OUTPUTS]).study.importance()
    table = pd.DataFrame(shares).clip(upper=1).mul(100).round()
    table = table.loc[table.max(axis=1).sort_values(ascending=False, kind="stable").index]
    text = (
        "The percentage of each output's variance over the whole space that involves the variable, "
        "on a model of the results. Variables that act together each count their joint effect."
    )
    return Section(title, text, table.reset_index(names="", allow_duplicates=True))
