"""The report's sections on which island and operator did what, and when."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from rbfmo.arrays import Array
from rbfmo.evolution.search import Search
from rbfmo.evolution.state import State
from rbfmo.reporting.charts import cut
from rbfmo.reporting.outcome import Section
from rbfmo.runs.results import island_name, operator_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PERIODS, _MAX_LAYERS = 20, 9


def contributions(search: Search, state: State) -> list[Section]:
    operators = Section(
        "Operators",
        "How many children each operator made, and how many of them entered the population, the "
        "archive of the best points, and the final front. In the last two, a child counts for its "
        "crossover if it had one.",
        operator_table(search, state, search.front(state)),
    )
    if state.generation == 0:
        return [operators]
    names = [speciality.name for speciality in search.plan.specialities]
    edges = np.unique(np.linspace(0, state.generation, _PERIODS + 1).round().astype(int))
    spent = np.array([[record.evaluations for record in state.history[edge]] for edge in edges])
    periods = [
        Counter(
            f"{island_name(search, found.island) or 'unknown'}: {found.operator or 'other'}"
            for step in state.discoveries[start + 1 : end + 1]
            for found in step
        )
        for start, end in pairwise(edges)
    ]
    found = {key: np.array([p[key] for p in periods]) for key in sorted(sum(periods, Counter()))}
    effort = dict(zip(names, np.diff(spent, axis=0).T, strict=True))
    sections = []
    if found:
        draw = partial(_stack, edges, found, "new points per generation")
        text = "The points that entered the archive, by island and operator."
        sections.append(Section("Who found what, and when", text, draw=[draw]))
    if len(names) > 1:
        draw = partial(_stack, edges, effort, "evaluations per generation")
        sections.append(Section("Where the effort went", draw=[draw]))
    return [*sections, operators]


def _stack(edges: Array, counts: Mapping[str, Array], label: str, axes: Axes) -> None:
    largest = sorted(counts, key=lambda key: -counts[key].sum())[:_MAX_LAYERS]
    layers = {key: values for key, values in counts.items() if key in largest}
    if rest := [values for key, values in counts.items() if key not in largest]:
        layers["all others"] = np.sum(rest, axis=0)
    widths, below = np.diff(edges), np.zeros(len(edges) - 1)
    for key, values in layers.items():
        axes.stairs(below + values / widths, edges, baseline=below, fill=True, label=cut(key, 32))
        below = below + values / widths
    axes.set(xlabel="generation", ylabel=label)
    axes.set_position(axes.get_position().shrunk(0.68, 1))  # leaves room for the legend
    axes.legend(fontsize="small", loc="upper left", bbox_to_anchor=(1, 1), reverse=True)
