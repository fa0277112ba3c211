"""Kill a run, a worker, a tuning sweep or a simulator's run at random, and check how it ends."""

import contextlib
import json
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import count, takewhile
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
TUNING = [
    "-m",
    "problem=pymoo",
    "operators.sbx.eta=interval(2.0,30.0)",
    "search.generations=20",
    "report=false",
    "hydra/sweeper=surrogate",
    "hydra.sweeper.budget=18",
    "hydra/launcher=joblib",
    "hydra.launcher.n_jobs=2",
]
SIMULATOR = [
    "problem=simulator",
    "problem.command=[sh,sim.sh,'{x}','{y}']",
    "problem.variables={x:{real:[0,1]},y:{real:[0,1]}}",
    "problem.objectives={a:min,b:max}",
    "search.max_evaluations=32",
    "search.batch=4",
    "engine.workers=3",
    "tracking=none",
    "report=false",
]
PROGRAM = r"""touch ../log; sleep 0.5
awk -v x=$1 -v y=$2 'BEGIN {printf "{\"a\": %.9f, \"b\": %.9f}", x + y^2, sqrt(x) - y}'
echo $1,$2 >> ../log
"""


def runs() -> None:
    rng = np.random.default_rng(0)
    rows: list[dict[str, object]] = []
    with tempfile.TemporaryDirectory() as folder:
        start = partial(_start, folder)
        start(*SETTINGS, "search.generations=0").communicate()  # makes the MLflow store
        _, length = timed(start(*SETTINGS, "hydra.run.dir=unbroken").communicate)
        unbroken = Path(folder, "unbroken/front.csv").read_bytes()
        for number in takewhile(lambda _: len(rows) < 20, count()):
            stop, at_worker = (signal.SIGKILL, signal.SIGTERM)[len(rows) % 2], len(rows) % 4 > 1
            run, process = Path(folder, str(number)), start(*SETTINGS, f"hydra.run.dir={number}")
            while not (run / "summary.json").exists():  # before this, there is no run to resume
                time.sleep(0.01)
            time.sleep(moment := rng.uniform(0, 0.9 * length - 1) * (0.3 if at_worker else 1))
            while not (workers := _workers(process.pid)) and at_worker and process.poll() is None:
                time.sleep(0.01)
            if process.poll() is not None:  # too late to count
                continue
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


def tuning_sweeps() -> None:
    rng = np.random.default_rng(0)
    rows: list[dict[str, object]] = []
    with tempfile.TemporaryDirectory() as folder:
        start = partial(_start, folder)
        start(*SETTINGS, "search.generations=0").communicate()
        _, length = timed(start(*TUNING, "hydra.sweep.dir=unbroken").communicate)
        for number in takewhile(lambda _: len(rows) < 10, count()):
            stop = (signal.SIGKILL, signal.SIGTERM)[len(rows) % 2]
            sweep, process = Path(folder, str(number)), start(*TUNING, f"hydra.sweep.dir={number}")
            while not (sweep / "sweep.json").exists():
                time.sleep(0.01)
            time.sleep(moment := rng.uniform(0, 0.8 * length))
            workers = _workers(process.pid)
            if process.poll() is not None:
                continue
            process.send_signal(stop)
            messages = process.communicate(timeout=120)[1]
            if process.returncode:
                messages += start("resume", str(sweep)).communicate()[1]
            rows.append({
                "signal": stop.name,
                "after s": moment,
                "resumed": bool(process.returncode),
                "same trials and best": _outcome(sweep) == _outcome(Path(folder, "unbroken")),
                "traceback": b"Traceback" in messages,
                "workers left": len(psutil.wait_procs(workers, timeout=3)[1]),
            })  # fmt: skip
    show(rows)


def simulators() -> None:
    """The program logs each call that it finishes, and has a child of its own."""
    rng, rows = np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sim.sh").write_text(PROGRAM)
        start = partial(_start, folder)
        _, length = timed(start(*SIMULATOR, "hydra.run.dir=unbroken").communicate)
        unbroken = Path(folder, "unbroken/front.csv").read_bytes()
        for number in range(10):
            run = Path(folder, str(number))
            process = start(*SIMULATOR, f"hydra.run.dir={run}")
            while not (run / "calls/log").exists():
                time.sleep(0.01)
            time.sleep(rng.uniform(0, 0.6 * length))
            finished = (run / "calls/log").read_text().split()
            time.sleep(0.1)  # a call that ends with the kill has nobody to record it
            descendants = psutil.Process(process.pid).children(recursive=True)
            process.kill()
            process.communicate()
            left = psutil.wait_procs(descendants, timeout=3)[1]
            start("resume", str(run), "--allow", "sh sim.sh '{x}' '{y}'").communicate()
            calls = (run / "calls/log").read_text().split()
            rows.append({
                "calls by then": len(finished),
                "of those, repeated": sum(calls.count(call) > 1 for call in finished),
                "processes then": len(descendants),
                "left": len(left),
                "repeated in all": len(calls) - len(set(calls)),
                "same front": (run / "front.csv").read_bytes() == unbroken,
            })  # fmt: skip
    show(rows)


def _outcome(sweep: Path) -> tuple[dict[int, str], str]:
    lines = (sweep / "trials.jsonl").read_text().splitlines()[1:]
    return {json.loads(line)["number"]: line for line in lines}, (sweep / "best.yaml").read_text()


def _start(folder: str, *arguments: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [*RBFMO, *arguments], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )


def _workers(pid: int) -> list[psutil.Process]:
    with contextlib.suppress(psutil.NoSuchProcess):
        return [
            child
            for child in psutil.Process(pid).children()
            if "LokyProcess" in " ".join(child.cmdline())
        ]
    return []


if __name__ == "__main__":
    main(__doc__, {"runs": runs, "tuning_sweeps": tuning_sweeps, "simulators": simulators})
