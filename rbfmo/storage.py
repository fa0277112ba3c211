"""Files that are whole or absent, and stored JSON that names its format and version."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rbfmo.errors import UserError

PARTIAL = ".partial"  # the suffix of a file while it is being written


def write_file(path: Path, content: str | bytes) -> None:
    """Replace the file in one step, so that a crash or a full disk leaves the old one."""
    partial = path.with_name(f".{path.name}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: Path, data: Any, *, indent: int | None = 1) -> None:
    # NumPy's numbers and arrays turn up in plug-ins' genomes.
    write_file(path, json.dumps(data, indent=indent, default=lambda value: value.tolist()) + "\n")


def stamp(what: str, version: int) -> dict[str, Any]:
    return {"format": f"rbfmo {what}", "format_version": version}


@contextmanager
def reading(path: Path, what: str, version: int) -> Iterator[dict[str, Any]]:
    """Yield a stamped file's data. A failure to make sense of it is reported as damage."""
    try:
        data = json.loads(path.read_bytes())
        if not isinstance(data, dict) or data.get("format") != f"rbfmo {what}":
            raise UserError(f"{path} is not an rbfmo {what} file")
        if data["format_version"] > version:
            raise UserError(
                f"{path} has format version {data['format_version']}, and this rbfmo reads up to "
                f"{version}; upgrade rbfmo"
            )
        yield data
    except UserError:
        raise
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        detail = " ".join(str(error).split("For further")[0].split())[:200]
        raise UserError(
            f"{path} is damaged, or is not a {what} file ({type(error).__name__}: {detail})"
        ) from None
