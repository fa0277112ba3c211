"""Who writes to MLflow. Loading it takes seconds, so for a single run another process does."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from rbfmo.evolution.engines.child import ONE_THREAD, prepare_child
from rbfmo.runs.stopping import signals_held
from rbfmo.runs.tracking.store import load

_NICENESS = 5  # the search goes first, but a busy machine must not starve the clerk


class InPerson(Executor):
    """Does the work at once, in this process."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(function(*arguments, **named))
        except Exception as error:
            future.set_exception(error)
        return future


@contextmanager
def clerk_for(tracking: Any, *, single: bool) -> Iterator[Executor]:
    """`tracking` is that part of the config. The jobs of a sweep share what one of them loads."""
    tracked = isinstance(tracking, dict) and tracking.get("_target_") == "tracking/mlflow"
    if not (tracked and single) or "mlflow" in sys.modules or os.cpu_count() == 1:
        yield InPerson()
        return
    spawn, others = multiprocessing.get_context("spawn"), set(multiprocessing.active_children())
    with ProcessPoolExecutor(1, spawn, _prepare, (os.getpid(),)) as clerk:
        try:
            with signals_held():  # it inherits this, and so lives to record a run that is stopped
                clerk.submit(load, with_database=not os.getenv("MLFLOW_TRACKING_URI"))
            yield clerk
        finally:
            for process in multiprocessing.active_children():
                if isinstance(process, spawn.Process) and process not in others:
                    process.kill()


def _prepare(parent: int) -> None:
    prepare_child(parent)
    os.environ.update(ONE_THREAD)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
