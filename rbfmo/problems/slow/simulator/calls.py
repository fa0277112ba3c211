"""One call of a program, in a folder of its own."""

import json
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rbfmo.errors import OutageError

_DESIGN, _RECEIPT, _STDOUT, _STDERR = "variables.json", "exit.json", "stdout.txt", "stderr.txt"
_TAIL_BYTES = 2**22
_running: set[subprocess.Popen[bytes]] = set()


@dataclass(frozen=True)
class Ending:
    folder: Path
    code: int | None  # None after a time-out
    seconds: float

    @property
    def last_line(self) -> str:
        return "".join(_last_lines(self.folder / _STDOUT, 1))

    @property
    def complaint(self) -> str:
        """How it ended, with the program's own last words."""
        if self.code is None:
            how = f"timed out after {self.seconds:.3g} s"
        else:
            how = f"exit code {self.code}" if self.code >= 0 else str(signal.strsignal(-self.code))
        words = " | ".join(_last_lines(self.folder / _STDERR, 3)) or self.last_line
        return f"{how}: {words[-400:]}" if words else how


def call(
    command: Sequence[str],
    design: Mapping[str, Any],
    folder: Path,
    timeout: float | None,
    environment: Mapping[str, str],
) -> Ending:
    """A call that ended just as the run was killed is not made again."""
    text = json.dumps(design, default=lambda array: array.tolist())
    if (ending := _ending(folder)) and (folder / _DESIGN).read_text(encoding="utf-8") == text:
        return ending
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _DESIGN).write_text(text, encoding="utf-8")
    guard = [sys.executable, "-P", str(Path(__file__).with_name("guard.py"))]
    with (
        (folder / _STDOUT).open("wb") as stdout,
        (folder / _STDERR).open("wb") as stderr,
        subprocess.Popen(
            [*guard, str(folder / _RECEIPT), str(timeout or 0), *command],
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=stderr,
            cwd=folder,
            env=environment,
            start_new_session=True,  # Ctrl-C is for the run, and must not count as a crash
        ) as process,
    ):
        _running.add(process)
        process.wait()
        _running.discard(process)
    if not (ending := _ending(folder)):
        raise OutageError(f"the call in {folder} was stopped from outside, or the disk is full")
    return ending


def end_running_calls() -> None:
    """End the calls of this process, on whichever thread they are waited for."""
    for process in (processes := list(_running)):
        assert process.stdin
        process.stdin.close()
    for process in processes:
        process.wait()
        _running.discard(process)


def _ending(folder: Path) -> Ending | None:
    with suppress(OSError, ValueError, TypeError):
        return Ending(folder, **json.loads((folder / _RECEIPT).read_bytes()))
    return None


def _last_lines(path: Path, count: int) -> list[str]:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        lines = [line for line in map(bytes.strip, file.read().splitlines()) if line.strip(b"^~")]
    return [line.decode("utf-8-sig", errors="replace") for line in lines[-count:]]
