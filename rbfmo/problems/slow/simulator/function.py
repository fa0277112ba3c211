"""Calls a user's function as if it were a program. It is a script: `function.py NAME OUTPUT...`."""

import inspect
import json
import pkgutil
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path


def main(name: str, outputs: list[str]) -> None:
    function, design = pkgutil.resolve_name(name), json.loads(Path("variables.json").read_bytes())
    try:
        inspect.signature(function).bind(**design)
    except TypeError:
        arguments, keywords = [design], {}
    else:
        arguments, keywords = [], design
    result = function(*arguments, **keywords)
    if not isinstance(result, Mapping):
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


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
