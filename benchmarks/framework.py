"""The island machinery itself: on workers, and at many islands."""

import tempfile
import time
from pathlib import Path
from typing import Any

from pymoo.problems.multi.zdt import ZDT1

from benchmarks.harness import main, search, show, timed
from rbfmo.evolution.checkpoint import save_checkpoint
from rbfmo.evolution.engines.processes import Processes


class Slow(ZDT1):  # type: ignore[misc]
    def _evaluate(self, x: Any, out: Any, *_: Any, **__: Any) -> None:
        done = time.process_time() + 0.01 * len(x)
        while time.process_time() < done:
            pass
        super()._evaluate(x, out)


def slow_objective() -> None:
    job = search(
        "problem=pymoo", "problem._target_=benchmarks.framework.Slow", "search.generations=40"
    )

    def finish(count: int) -> None:
        with Processes(count).open(job, job.width) as workers:
            job.finish(workers)

    one, two = (timed(finish, count)[1] for count in (1, 2))
    show([{"one worker s": one, "two workers s": two, "ratio": one / two}])


def coordinator() -> None:
    rows = []
    for count in (2, 16, 128):
        copies = (f"islands.{name}.copies={count // 2}" for name in ("main", "steps"))
        job = search("problem=pymoo", *copies, "search.generations=20")
        on_islands = [0.0]

        def workers(
            function: Any, tasks: Any, job: Any = job, spent: list[float] = on_islands
        ) -> Any:
            results, seconds = timed(lambda: [function(job, task) for task in tasks])
            spent[0] += seconds
            return results

        states, seconds = timed(list, job.evolve(workers))
        with tempfile.TemporaryDirectory() as folder:
            saving = timed(
                save_checkpoint, Path(folder, "checkpoint.json"), states[-1], job.problem
            )[1]
        epochs = len(states) - 1
        own = (seconds - on_islands[0]) / epochs * 1000
        per_island = on_islands[0] / epochs / count * 1000
        rows.append(
            {
                "islands": count,
                "coordinator ms per epoch": own,
                "per island": own / count,
                "an island's own ms": per_island,
                "checkpoint ms": saving * 1000,
            }
        )
    show(rows)


if __name__ == "__main__":
    main(
        __doc__,
        {"slow_objective": slow_objective, "coordinator": coordinator},
    )
