"""loky's processes, set up as workers."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor

from rbfmo.evolution.engines.child import ONE_THREAD, prepare_child


class WorkerPool(Executor):
    """The processes start with the first task. At most two tasks for each may be open."""

    def __init__(self, count: int) -> None:
        self._pool = ProcessPoolExecutor(
            count, initializer=prepare_child, initargs=(os.getpid(),), env=ONE_THREAD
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
