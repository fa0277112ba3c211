"""A process that leaves Ctrl-C to its parent, and ends with it."""

import os
import signal
import threading
import time
from functools import cache

from rbfmo.memory import tune_memory

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


@cache  # one watcher is enough
def exit_with_parent(parent: int) -> None:
    """End this process when `parent` is gone: nothing else does after a SIGKILL."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def prepare_child(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_with_parent(parent)
    tune_memory()
