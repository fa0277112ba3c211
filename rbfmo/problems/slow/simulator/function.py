"""Calls a user's function as if it were a program. It is a script: `function.py NAME OUTPUT...`."""

import inspect
import json
import pkgutil
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any


def main(name: str, outputs: list[str]) -> None:
    function, design = pkgutil.resolve_name(name), json.loads(Path("variables.json").read_bytes())
    if arrays := [name for name, value in design.items() if isinstance(value, list)]:
        import numpy as np

        design |= {name: np.array(design[name]) for name in arrays}
    if _takes(function, **design):
        result = function(**design)
    elif _takes(function, design):
        result = function(design)
    else:
        sys.exit(f"{name} must take {', '.join(design)} by name, or one dict of them")
    labels: Any = getattr(result, "keys", tuple)()  # a pandas Series may have some
    if not (isinstance(result, Mapping) or str in map(type, labels)):
        values = list(result) if isinstance(result, Iterable) else [result]
        if len(values) != len(outputs):
            sys.exit(
                f"{name} returned {result!r}; allowed: {', '.join(outputs)}, or a dict of them"
            )
        result = dict(zip(outputs, values, strict=True))
    print()
    print(
        json.dumps(dict(result), default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v))
    )


def _takes(function: Any, /, *arguments: Any, **keywords: Any) -> bool:
    try:
        inspect.signature(function).bind(*arguments, **keywords)
    except TypeError:
        return False
    return True


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
