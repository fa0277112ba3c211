"""Worker processes on this machine, kept for the whole run."""

import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any

import cloudpickle
import joblib
from joblib.externals.loky.process_executor import ShutdownExecutorError
from pydantic import PositiveInt
from threadpoolctl import threadpool_limits

from rbfmo.errors import UserError
from rbfmo.evolution.engines.base import RETRIES, Engine, Finished, Workers
from rbfmo.evolution.engines.pool import WorkerPool
from rbfmo.evolution.engines.serial import Serial

# A worker takes about a second to start. It earns that back in a run whose tasks have taken this
# many seconds, or that has one task this long.
_LONG_RUN, _LONG_TASK = 2.0, 0.25
_context: Any = None  # set in workers only


@dataclass(frozen=True)
class Processes(Engine):
    workers: PositiveInt | None = None  # default: `cores`
    cores: PositiveInt | None = None  # this run's share of the machine; default: all of it
    plugins: bool = False  # whether others' code runs, which may crash, and so is left to workers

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
        pool = _Pool(count, context, helping=not (self.workers or self.plugins))
        try:
            pool.open()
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
    """A thread waits for each worker, and tasks queue for the threads.

    If `helping`, this process takes one worker's place, and the others start only once the run
    proves long. Until they are ready it does all the work, so a short run waits for none.
    """

    def __init__(self, count: int, context: Any, *, helping: bool) -> None:
        self._context, self._helping, self._count = context, helping, count - helping
        self._pickled = cloudpickle.dumps(context)
        self._threads = ThreadPoolExecutor(self._count)
        self._executor: WorkerPool | None = None
        self._lock, self._wanted, self._closed = threading.Lock(), threading.Event(), False
        self._patience = _LONG_RUN

    def open(self) -> None:
        if not self._helping:
            self._wanted.set()
        for _ in range(self._count):
            self._threads.submit(self._start)

    def as_finished(self, function: Callable[[Any, Any], Any], tasks: Sequence[Any]) -> Finished:
        # Pickled at once, since a task that runs here may touch what it shares with the others.
        calls = (cloudpickle.dumps((function, task)) for task in tasks)
        left = {self._threads.submit(self._on_a_worker, call): n for n, call in enumerate(calls)}
        while left:
            for future in [future for future in left if future.done()]:
                yield left.pop(future), future.result()
            if self._helping and (mine := next(filter(Future.cancel, left), None)):
                number = left.pop(mine)
                yield number, self._here(function, tasks[number])
            else:
                wait(left, return_when=FIRST_COMPLETED)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._wanted.set()
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._drop(self._executor)

    def _start(self) -> None:
        self._wanted.wait()
        self._on_a_worker(None, self._pickled)

    def _here(self, function: Callable[[Any, Any], Any], task: Any) -> Any:
        alarm = threading.Timer(min(_LONG_TASK, self._patience), self._wanted.set)
        if not self._wanted.is_set():
            alarm.start()
        began = time.monotonic()
        try:
            return function(self._context, task)
        finally:
            alarm.cancel()
            self._patience -= time.monotonic() - began

    def _on_a_worker(self, call: bytes | None, context: bytes | None = None) -> Any:
        """The context travels with a task, to each worker that lacks it. As an argument of a
        worker's start it would fill a pipe, and block for ever if that worker died first."""
        for _ in range(1 + RETRIES):
            with self._lock:
                if self._closed:
                    return None
                executor = self._executor = self._executor or WorkerPool(self._count)
            try:
                if (result := executor.submit(_run, call, context).result()) is _NoContext:
                    return executor.submit(_run, call, self._pickled).result()
                return result
            except (BrokenExecutor, ShutdownExecutorError) as error:
                reason = " ".join(str(error).split())
                self._drop(executor)
        raise UserError(f"a worker died {1 + RETRIES} times in a row on the same work. {reason}")

    def _drop(self, executor: WorkerPool | None) -> None:
        with self._lock:
            if executor and executor is self._executor:
                executor.kill()
                self._executor = None


class _NoContext:
    """A worker's answer to a task that it cannot run yet."""


def _run(call: bytes | None, context: bytes | None) -> Any:
    global _context
    if _context is None:
        if context is None:
            return _NoContext
        _context = cloudpickle.loads(context)
    if call is None:
        return None
    function, task = cloudpickle.loads(call)
    return function(_context, task)
