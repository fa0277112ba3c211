"""Writing an export to a file. It replaces an earlier export, and nothing else."""

import zipfile
from pathlib import Path

from rbfmo.errors import UserError
from rbfmo.storage import write_file

MARK = "A model exported by rbfmo"  # every export starts with it, or has it as a property
_PROPERTIES = "docProps/core.xml"


def write_export(path: Path, content: str | bytes) -> None:
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise UserError(f"--output: got {path}; allowed: a file in a folder that exists")
    if path.exists() and path.stat().st_size and MARK.encode() not in _start(path):
        raise UserError(f"--output: {path} exists, and is no export; remove it, or name another")
    write_file(path.resolve(), content)


def _start(path: Path) -> bytes:
    if not zipfile.is_zipfile(path):
        with path.open("rb") as file:
            return file.read(2 * len(MARK))
    with zipfile.ZipFile(path) as book:
        return book.read(_PROPERTIES) if _PROPERTIES in book.namelist() else b""
