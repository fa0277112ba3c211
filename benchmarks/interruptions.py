"""Kill a run, or one of its workers, at random moments, and check that it still ends the same."""

import contextlib
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.harness import main, show, timed

RBFMO = [sys.executable, "-m", "rbfmo"]
SETTINGS = [
    "problem=concrete",
    "search.generations=8",
    "problem.max_parameters=100",
    "engine.workers=2",
]


def kills() -> None:
    rng, rows = np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as folder:

        def start(*arguments: str) -> subprocess.Popen[bytes]:
            return subprocess.Popen(
                [*RBFMO, *arguments], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
            )

        start(*SETTINGS, "search.generations=0").communicate()  # makes the MLflow store
        _, length = timed(start(*SETTINGS, "hydra.run.dir=unbroken").communicate)
        unbroken = Path(folder, "unbroken/front.csv").read_bytes()
        for number in range(20):
            stop, at_worker = (signal.SIGKILL, signal.SIGTERM)[number % 2], number % 4 > 1
            run, process = Path(folder, str(number)), start(*SETTINGS, f"hydra.run.dir={number}")
            while not (run / "summary.json").exists():  # before this, there is no run to resume
                time.sleep(0.01)
            time.sleep(moment := rng.uniform(0, 0.9 * length - 1) * (0.3 if at_worker else 1))
            while not (workers := _workers(process.pid)) and at_worker and process.poll() is None:
                time.sleep(0.01)
            with contextlib.suppress(psutil.NoSuchProcess):
                (workers[0] if at_worker and workers else psutil.Process(process.pid)).send_signal(
                    stop
                )
            messages = process.communicate(timeout=120)[1]
            if process.returncode:
                messages += start("resume", str(run)).communicate()[1]
            rows.append({
                "signal": stop.name,
                "to": "a worker" if at_worker and workers else "the coordinator",
                "after s": moment,
                "resumed": bool(process.returncode),
                "same front": (run / "front.csv").read_bytes() == unbroken,
                "traceback": b"Traceback" in messages,
                "workers left": len(psutil.wait_procs(workers, timeout=3)[1]),
            })  # fmt: skip
    show(rows)


def _workers(pid: int) -> list[psutil.Process]:
    with contextlib.suppress(psutil.NoSuchProcess):
        return [
            child
            for child in psutil.Process(pid).children()
            if "LokyProcess" in " ".join(child.cmdline())
        ]
    return []


if __name__ == "__main__":
    main(__doc__, {"kills": kills})
