"""Who writes to MLflow. Loading it takes seconds, so for a single run another process does."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from typing import Any

import joblib

from rbfmo.evolution.engines.pool import WorkerPool
from rbfmo.runs.stopping import signals_held
from rbfmo.runs.tracking.store import load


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
    if not (tracked and single) or "mlflow" in sys.modules or joblib.cpu_count() == 1:
        yield InPerson()
        return
    clerk = WorkerPool(1)
    try:
        with signals_held():  # it inherits this, and so lives to record a run that is stopped
            clerk.submit(load, with_database=not os.getenv("MLFLOW_TRACKING_URI"))
        yield clerk
    finally:
        clerk.kill()
