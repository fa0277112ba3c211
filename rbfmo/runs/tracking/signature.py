"""What a served model asks for. Without it, MLflow reads a CSV's categories 01 and 1 as one."""

from typing import Any

from rbfmo.data.columns import Column
from rbfmo.data.patterns import as_numbers
from rbfmo.learning.model import Model


def signature(model: object) -> Any:
    from mlflow.models import ModelSignature
    from mlflow.types import ColSpec, Schema
    from mlflow.types.schema import AnyType

    if not isinstance(model, Model) or not model.used_inputs:
        return None
    # MLflow refuses a null in a required column, so the model itself names an absent one.
    anything: Any = AnyType()  # type: ignore[no-untyped-call]
    inputs: list[Any] = [
        ColSpec("string" if _must_be_text(column) else anything, name, required=False)
        for column in (model.schema.inputs[n] for n in sorted(model.used_inputs))
        for name in filter(None, (column.name, column.heading))
    ]
    return ModelSignature(Schema(inputs))


def _must_be_text(column: Column) -> bool:
    """A typed signature refuses what a frame may well hold, such as NaN for `string`."""
    if column.kind != "text":
        return column.thousands == "."
    return not column.flag and bool(as_numbers(column.categories).duplicated().any())
