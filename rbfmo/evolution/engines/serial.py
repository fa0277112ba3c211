"""Everything in the calling process."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from threadpoolctl import threadpool_limits

from rbfmo.evolution.engines.base import Engine, Workers


class Serial(Engine):
    @contextmanager
    def open(self, context: Any, width: int, waiting: bool = False) -> Iterator[Workers]:
        # One BLAS thread, as in a worker: more would round differently, and be slower at this size.
        with threadpool_limits(1):
            yield Workers(lambda call, tasks: ((n, call(context, t)) for n, t in enumerate(tasks)))
