"""Runs one call, and ends every process that the call started, however the run ends.

It is a script: `guard.py RECEIPT TIMEOUT COMMAND...`. Its input is a pipe that only the caller
holds, so the pipe closes even after a SIGKILL. It imports little, since each call waits for that.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

_PR_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 1  # in which a program can hand back its licence
_STOP = "stop"


def main(receipt: str, timeout: float | None, command: list[str]) -> None:
    events: SimpleQueue[int | str] = SimpleQueue()
    _take_charge(lambda *_: events.put(_STOP))
    began = time.monotonic()

    def write_receipt(code: int | str | None) -> None:
        with open(receipt, "w", encoding="utf-8") as file:
            json.dump({"code": code, "seconds": time.monotonic() - began}, file)

    try:
        program = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    except OSError as error:
        print(f"cannot start {command[0]}: {error.strerror}", file=sys.stderr)
        return write_receipt(127)
    for wait in (program.wait, lambda: os.read(0, 1) or _STOP):
        threading.Thread(target=lambda own: events.put(own()), args=[wait], daemon=True).start()
    try:
        if (event := events.get(timeout=timeout)) != _STOP:
            write_receipt(event)
    except Empty:
        write_receipt(None)
    finally:
        _end_descendants(program.pid)


def _take_charge(stop: Callable[..., None]) -> None:
    stopping = (signal.SIGINT, signal.SIGTERM)
    for number in stopping:
        signal.signal(number, stop)
    if sys.platform != "win32":  # a sweep blocks them, and the program would inherit that
        signal.pthread_sigmask(signal.SIG_UNBLOCK, stopping)
    if sys.platform == "linux":  # orphans then become this process's children, daemons too
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _end_descendants(group: int) -> None:
    if sys.platform == "linux":
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:  # the usual case: nothing is left
            return
    import psutil

    for end in (psutil.Process.terminate, *[psutil.Process.kill] * 3):
        for child in (children := psutil.Process().children(recursive=True)):
            with suppress(psutil.Error):
                end(child)
        psutil.wait_procs(children, _GRACE_SECONDS)
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]) or None, sys.argv[3:])
