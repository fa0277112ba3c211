"""The numbers and arrays inside one of pymoo's survivals, as JSON data."""

from typing import Any

import numpy as np

_DEPTH = 2  # a survival, and the objects that it holds


def attributes_of(holder: Any, depth: int = _DEPTH) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in vars(holder).items():
        if isinstance(value, np.ndarray | np.generic):
            if value.dtype.kind in "bif":
                found[name] = {"array": value.tolist()}
        elif isinstance(value, int | float):
            found[name] = {"number": value}
        elif depth > 1 and hasattr(value, "__dict__") and not callable(value):
            found[name] = {"object": attributes_of(value, depth - 1)}
    return found


def restore(holder: Any, stored: dict[str, Any]) -> None:
    """No object is made, so stored data cannot name code."""
    for name, value in stored.items():
        if "object" not in value:
            vars(holder)[name] = np.array(value["array"]) if "array" in value else value["number"]
        elif hasattr(inner := vars(holder).get(name), "__dict__"):
            restore(inner, value["object"])
