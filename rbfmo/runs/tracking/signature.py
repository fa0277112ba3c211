"""What a served model asks for. Without it, MLflow reads a CSV's categories 01 and 1 as one."""

from rbfmo.data.columns import Column
from rbfmo.data.patterns import as_numbers
from rbfmo.learning.model import Model
from rbfmo.reporting.outcome import StoredModel
from rbfmo.runs.tracking.records import Served


def served(model: StoredModel) -> Served:
    used = (
        [model.schema.inputs[n] for n in sorted(model.used_inputs)]
        if isinstance(model, Model)
        else []
    )
    columns = {
        name: _must_be_text(column)
        for column in used
        for name in filter(None, (column.name, column.heading))
    }
    return Served(model.export("python"), columns)


def _must_be_text(column: Column) -> bool:
    """A typed signature refuses what a frame may well hold, such as NaN for `string`."""
    if column.kind != "text":
        return column.thousands == "."
    return not column.flag and bool(as_numbers(column.categories).duplicated().any())
