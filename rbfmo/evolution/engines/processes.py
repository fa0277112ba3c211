"""Worker processes on this machine, kept for the whole run."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from multiprocessing.pool import ThreadPool
from typing import Any

import cloudpickle
import joblib
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor
from pydantic import PositiveInt
from threadpoolctl import threadpool_limits

from rbfmo.errors import UserError
from rbfmo.evolution.engines.base import RETRIES, Engine, Finished, Workers
from rbfmo.evolution.engines.serial import Serial

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_context: Any = None  # set in workers only


@dataclass(frozen=True)
class Processes(Engine):
    workers: PositiveInt | None = None  # default: `cores`
    cores: PositiveInt | None = None  # this run's share of the machine; default: all of it

    @contextmanager
    def open(self, context: Any, width: int, waiting: bool = False) -> Iterator[Workers]:
        count = min(self.workers or self.cores or joblib.cpu_count(), width)
        if count == 1:
            with Serial().open(context, width) as workers:
                yield workers
            return
        if waiting:  # each task is a process already, and a thread takes no time to start
            with threadpool_limits(1):
                yield Workers(partial(_on_threads, count, context))
            return
        pool = _Pool(count, context)
        try:
            with threadpool_limits(1), warnings.catch_warnings():
                # loky replaces a worker that has grown by 300 MB, which loses no work.
                warnings.filterwarnings("ignore", "A worker stopped while some jobs")
                yield Workers(pool.as_finished)
        finally:
            pool.close()


def _on_threads(
    count: int, context: Any, function: Callable[[Any, Any], Any], tasks: Sequence[Any]
) -> Finished:
    # Unlike an executor, this pool does not wait for its running tasks when it is interrupted.
    with ThreadPool(count) as pool:
        yield from pool.imap_unordered(
            lambda n: (n, function(context, tasks[n])), range(len(tasks))
        )


class _Pool:
    """The context travels with tasks, to each worker that lacks it. As an argument of a worker's
    start it would fill a pipe, and block for ever if that worker died before reading it."""

    def __init__(self, count: int, context: Any) -> None:
        self._count, self._context = count, cloudpickle.dumps(context)
        self._executor = self._start()

    def _start(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(
            self._count, initializer=_prepare_worker, initargs=(os.getpid(),), env=_ONE_THREAD
        )

    def as_finished(self, function: Callable[[Any, Any], Any], tasks: Sequence[Any]) -> Finished:
        left = dict(enumerate(tasks))
        for _ in range(1 + RETRIES):
            try:
                for number, result in self._attempt(function, left):
                    del left[number]
                    yield number, result
                return
            except BrokenProcessPool as error:
                reason = " ".join(str(error).split())
                self.close()
                self._executor = self._start()
        raise UserError(f"a worker died {1 + RETRIES} times in a row on the same work. {reason}")

    def _attempt(self, function: Callable[[Any, Any], Any], tasks: dict[int, Any]) -> Finished:
        submit = self._executor.submit
        running = {submit(_run, function, task): number for number, task in tasks.items()}
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                number = running.pop(future)
                if (result := future.result()) is _NoContext:
                    running[submit(_run, function, tasks[number], self._context)] = number
                else:
                    yield number, result

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


@cache  # one watcher is enough
def exit_with_parent(parent: int) -> None:
    """End this process when `parent` is gone: nothing else does after a SIGKILL."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _prepare_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the coordinator decides what Ctrl-C means
    exit_with_parent(parent)


class _NoContext:
    """A worker's answer to a task that it cannot run yet."""


def _run(function: Callable[[Any, Any], Any], task: Any, context: bytes | None = None) -> Any:
    global _context
    if _context is None:
        if context is None:
            return _NoContext
        _context = cloudpickle.loads(context)
    return function(_context, task)
