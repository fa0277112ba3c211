"""Processes that leave Ctrl-C to their parent, and end with it."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import cache
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor

from rbfmo.garbage import collect_seldom

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


class WorkerPool(Executor):
    """The processes start with the first task. At most two tasks for each may be open."""

    def __init__(self, count: int) -> None:
        self._pool = ProcessPoolExecutor(
            count, initializer=_prepare, initargs=(os.getpid(),), env=_ONE_THREAD
        )
        self._lock = threading.Lock()
        self._last: Future[Any] | None = None

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        with self._lock:
            future = self._last = self._pool.submit(function, *arguments, **named)
        return future

    def kill(self) -> None:
        with self._lock:
            # loky prints a traceback if it is stopped before it has taken up a task.
            while self._last and not (self._last.running() or self._last.done()):
                time.sleep(0.001)
            self._pool.shutdown(kill_workers=True)


@cache  # one watcher is enough
def exit_with_parent(parent: int) -> None:
    """End this process when `parent` is gone: nothing else does after a SIGKILL."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _prepare(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_with_parent(parent)
    collect_seldom()
