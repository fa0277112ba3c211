"""Typing rows into an exported workbook, and letting a spreadsheet engine work it out."""

import io
from pathlib import Path

import ironcalc
import openpyxl
import pandas as pd


def layout(book):
    """The rows of the results and of the inputs on the first sheet, by their labels."""
    labels = [cell.value for cell in openpyxl.load_workbook(io.BytesIO(book))["Model"]["A"]]
    first, second = labels.index("Result") + 1, labels.index("Input") + 1
    rows = {n + 1: label for n, label in enumerate(labels)}
    return (
        {rows[n]: n for n in range(first + 1, second - 1)},
        {rows[n]: n for n in range(second + 1, len(labels) + 1)},
    )


def in_ironcalc(book, data):
    (results, inputs), found = layout(book), []
    Path("book.xlsx").write_bytes(book)
    model = ironcalc.load_from_xlsx("book.xlsx", "en", "UTC")
    for row in data.to_dict("records"):
        for name, place in inputs.items():
            cell = row[name]
            if isinstance(cell, pd.Timestamp):
                cell = (cell - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)
            text = "" if pd.isna(cell) else f"'{cell}" if isinstance(cell, str) else repr(cell)
            model.set_user_input(0, place, 2, text)
        model.evaluate()
        found.append(
            {name: model.get_cell_value(0, place, 2) for name, place in results.items()}
            | {"warnings": [model.get_cell_value(0, place, 3) for place in inputs.values()]}
        )
    return pd.DataFrame(found)
