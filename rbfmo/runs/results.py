"""A search's state and outcome as tables and files."""

from pathlib import Path

import numpy as np
import pandas as pd

from rbfmo.data.writer import to_csv
from rbfmo.evolution.search import Search, State
from rbfmo.reporting.outcome import Outcome
from rbfmo.storage import write_file, write_json

DISCOVERIES = "discoveries.csv"


def front_table(outcome: Outcome) -> pd.DataFrame:
    table = outcome.table.copy()
    if outcome.models:
        table.insert(0, "model", [f"models/{row + 1:03}.json" for row in range(len(table))])
    return table


def history_table(search: Search, state: State) -> pd.DataFrame:
    rows = [
        (generation, speciality.name, record.hypervolume, record.best, record.evaluations)
        for generation, records in enumerate(state.history)
        for speciality, record in zip(search.plan.specialities, records, strict=True)
    ]
    return pd.DataFrame(
        rows, columns=["generation", "island", "hypervolume", "best_error", "evaluations"]
    )


def operator_table(search: Search, state: State) -> pd.DataFrame:
    rows = [
        (speciality.name, name, island.used.get(name, 0), island.survived.get(name, 0))
        for speciality, island in zip(search.plan.specialities, state.islands, strict=True)
        for name in dict([*speciality.crossovers, *speciality.mutations])
    ]
    table = pd.DataFrame(rows, columns=["island", "operator", "used", "survived"])
    return table.assign(survival_rate=table["survived"] / table["used"].replace(0, np.nan))


def discovery_table(search: Search, state: State) -> pd.DataFrame:
    """Every point that entered the archive. The front at any moment follows from it."""
    spent = [sum(record.evaluations for record in records) for records in state.history]
    rows = [
        (cost, *point)
        for cost, points in zip(spent, state.discoveries, strict=True)
        for point in points
    ]
    return pd.DataFrame(rows, columns=["evaluations", *search.problem.objectives])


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
        ("operators.csv", operator_table(search, state)),
        (DISCOVERIES, discovery_table(search, state)),
    ):
        write_file(folder / name, to_csv(table))
    for outdated in set(folder.glob("models/[0-9][0-9][0-9].json")) - set(files):
        outdated.unlink()
