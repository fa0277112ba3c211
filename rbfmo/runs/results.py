"""A search's state and outcome as tables and files."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from rbfmo.data.writer import to_csv
from rbfmo.evolution.problem import Solutions
from rbfmo.evolution.search import Search
from rbfmo.evolution.state import State
from rbfmo.reporting.outcome import Outcome
from rbfmo.storage import write_file, write_json

DISCOVERIES, TRUE_FRONT = "discoveries.csv", "true_front.csv"
_START = "(start)"


def front_table(outcome: Outcome) -> pd.DataFrame:
    table = outcome.table.copy()
    if outcome.models:
        table.insert(0, "model", [f"models/{row + 1:03}.json" for row in range(len(table))])
    return table


def island_name(search: Search, index: int | None) -> str:
    """Version 1 of the checkpoint does not say which island found a point."""
    return "" if index is None else search.plan.specialities[index].name


def history_table(search: Search, state: State) -> pd.DataFrame:
    rows = [
        (generation, speciality.name, record.hypervolume, record.best, record.evaluations)
        for generation, records in enumerate(state.history)
        for speciality, record in zip(search.plan.specialities, records, strict=True)
    ]
    columns = ["generation", "island", "hypervolume", "best_error", "evaluations"]
    table = pd.DataFrame(rows, columns=columns)
    return table.assign(best_error=table["best_error"].astype(float) * search.problem.signs[0])


def operator_table(search: Search, state: State, front: Solutions) -> pd.DataFrame:
    """A point counts for its crossover, or else for its mutation."""
    found = {point: makers for step in state.discoveries for point, *makers in step}
    archived = Counter(tuple(makers) for step in state.discoveries for _, *makers in step)
    final = Counter(tuple(found.get(solution.objectives, ())) for solution in front)
    pairs = enumerate(zip(search.plan.specialities, state.islands, strict=True))
    rows = [
        (
            speciality.name,
            name,
            used := island.used.get(name, 0),
            survived := island.survived.get(name, 0),
            survived / used if used else np.nan,
            archived[n, name],
            final[n, name],
        )
        for n, (speciality, island) in pairs
        for name in dict([*speciality.crossovers, *speciality.mutations])
    ]
    counts = ["used", "survived", "survival_rate", "archived", "in_front"]
    return pd.DataFrame(rows, columns=["island", "operator", *counts])


def discovery_table(search: Search, state: State) -> pd.DataFrame:
    """Every point that entered the archive. The best of all at any moment follows from it."""
    spent, signs = map(state.spent, range(len(state.history))), search.problem.signs
    rows = [
        (
            cost,
            *(signs * point),
            island_name(search, island),
            operator or _START * (generation == 0),
        )
        for generation, (cost, found) in enumerate(zip(spent, state.discoveries, strict=True))
        for point, island, operator in found
    ]
    columns = ["evaluations", *search.problem.objectives, "island", "operator"]
    return pd.DataFrame(rows, columns=columns)


def write_results(folder: Path, search: Search, state: State, outcome: Outcome) -> None:
    front = front_table(outcome)
    files = [folder / name for name in front.get("model", [])] if outcome.models else []
    for file, model in zip(files, outcome.models, strict=True):
        file.parent.mkdir(exist_ok=True)
        write_json(file, model.to_json(), indent=None)
    if files and outcome.recommended is not None:
        write_json(folder / "model.json", outcome.models[outcome.recommended].to_json())
    for name, table in (
        ("front.csv", front),
        ("history.csv", history_table(search, state)),
        ("operators.csv", operator_table(search, state, search.front(state))),
        (DISCOVERIES, discovery_table(search, state)),
    ):
        write_file(folder / name, to_csv(table))
    if (true := getattr(search.problem, "true_front", None)) is not None:
        write_file(
            folder / TRUE_FRONT, to_csv(pd.DataFrame(true, columns=search.problem.objectives))
        )
    for outdated in set(folder.glob("models/[0-9][0-9][0-9].json")) - set(files):
        outdated.unlink()
