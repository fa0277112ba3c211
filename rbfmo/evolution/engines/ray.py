"""Workers on a Ray cluster that is already running. Only the driver writes files."""

import os
import re
import signal
import socket
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from rbfmo.errors import OutageError, UserError, exit_as_failure
from rbfmo.evolution.engines.base import RETRIES, Engine, Finished, Workers

_CONNECT_SECONDS = 3


@dataclass(frozen=True)
class Ray(Engine):
    address: str
    plugin_folders: Sequence[str] = ()

    def __post_init__(self) -> None:
        # Never "local" or "auto", with which Ray may start a cluster of its own.
        if not re.fullmatch(r"(ray://)?[^/@\s]+:\d{1,5}", self.address):
            shown = re.sub(r"(?s).*@", "...@", self.address)  # without a password
            raise UserError(
                f"engine.address: got {shown!r}; allowed: HOST:PORT of a running cluster"
            )

    def check(self) -> None:
        """Ray itself would retry an unreachable address for many minutes."""
        if find_spec("ray") is None:
            raise UserError("engine=ray needs Ray: install rbfmo with its [ray] extra")
        host, _, port = self.address.removeprefix("ray://").rpartition(":")
        try:
            socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
        except (OSError, OverflowError) as error:
            raise OutageError(
                f"engine.address: no Ray cluster answers at {self.address} ({error})"
            ) from None

    @contextmanager
    def open(self, context: Any, width: int, waiting: bool = False) -> Iterator[Workers]:
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        import ray

        try:
            handler = signal.getsignal(signal.SIGTERM)
            ray.init(address=self.address, log_to_driver=False, logging_level="ERROR")
            signal.signal(signal.SIGTERM, handler)  # Ray's own would exit without saving
        except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
            raise OutageError(
                f"engine.address: cannot join {self.address} ({error}); check Ray's version, "
                "and set RAY_AUTH_MODE=token if the cluster wants a token"
            ) from None
        try:
            for module in self._plugin_modules():  # the nodes do not have the user's files
                ray.cloudpickle.register_pickle_by_value(module)
            # The data goes to the cluster once. Each worker unpacks it once.
            stored = [ray.put(ray.cloudpickle.dumps(context))]
            # Plain tasks, not actors: they queue where CPUs are few, and rerun where a node is
            # lost.
            remote = ray.remote(num_cpus=1, max_retries=RETRIES, scheduling_strategy="SPREAD")(_run)

            def as_finished(function: Callable[[Any, Any], Any], tasks: Sequence[Any]) -> Finished:
                try:
                    running = {remote.remote(stored, function, t): n for n, t in enumerate(tasks)}
                    while running:
                        (ended,), _ = ray.wait(list(running))
                        yield running.pop(ended), ray.get(ended)
                except ray.exceptions.RayTaskError:
                    raise
                except ray.exceptions.WorkerCrashedError:
                    raise UserError(
                        f"a worker died {1 + RETRIES} times in a row on the same work"
                    ) from None
                except ray.exceptions.RayError as error:
                    raise OutageError(
                        f"the Ray cluster failed: {' '.join(str(error).split())[:300]}"
                    ) from None

            with threadpool_limits(1):
                yield Workers(as_finished)
        finally:
            ray.shutdown()

    def _plugin_modules(self) -> list[Any]:
        return [
            module
            for name, module in list(sys.modules.items())
            if (file := getattr(module, "__dict__", {}).get("__file__"))
            for folder in self.plugin_folders
            if Path(file) in (Path(folder, f"{name}.py"), Path(folder, name, "__init__.py"))
        ]


_contexts: dict[Any, Any] = {}  # in workers only


def _run(stored: list[Any], function: Callable[[Any, Any], Any], task: Any) -> Any:
    import ray

    (reference,) = stored
    if reference.hex() not in _contexts:
        _contexts.clear()
        _contexts[reference.hex()] = ray.cloudpickle.loads(ray.get(reference))
    with threadpool_limits(1), exit_as_failure():
        return function(_contexts[reference.hex()], task)
