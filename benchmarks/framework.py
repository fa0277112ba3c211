"""The island machinery itself: against plain pymoo and pygmo, on workers, and at many islands."""

import tempfile
import time
from pathlib import Path
from typing import Any

import moocore
import numpy as np
import pandas as pd
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.problems.multi.zdt import ZDT1

from benchmarks.harness import main, search, show, timed
from rbfmo.evolution.checkpoint import save_checkpoint
from rbfmo.evolution.engines.processes import Processes
from rbfmo.evolution.engines.serial import Serial

SEEDS, GENERATIONS = 5, 200


def with_pymoo(name: str, seed: int) -> Any:
    return minimize(get_problem(name), NSGA2(pop_size=100), ("n_gen", GENERATIONS + 1), seed=seed).F


def with_rbfmo(job: Any) -> Any:
    return job.run(Serial()).table[["f1", "f2"]].to_numpy()


def with_pygmo(name: str, seed: int) -> Any:
    """A ring of two islands on pygmo's own compiled ZDT, with as many evaluations."""
    import pygmo

    problem = pygmo.zdt(int(name[-1]), get_problem(name).n_var)
    algorithm = pygmo.nsga2(
        gen=5, cr=0.9, eta_c=15, m=1 / get_problem(name).n_var, eta_m=20, seed=seed
    )
    islands = pygmo.archipelago(
        n=2,
        algo=algorithm,
        prob=problem,
        pop_size=52,
        t=pygmo.ring(),
        seed=seed,
        s_pol=pygmo.select_best(25),
        r_pol=pygmo.fair_replace(25),
    )
    islands.evolve(GENERATIONS * 50 // 52 // 5)
    islands.wait_check()
    return moocore.filter_dominated(
        np.vstack([island.get_population().get_f() for island in islands])
    )


def against_pymoo() -> None:
    rows = []
    for name in ("zdt1", "zdt3", "zdt4", "bnh"):
        for seed in range(SEEDS):
            common = ("problem=pymoo", f"problem.name={name}", f"seed={seed}")
            runs = {
                "pymoo": timed(with_pymoo, name, seed),
                "default": timed(with_rbfmo, search(*common)),
                "one island": timed(
                    with_rbfmo, search(*common, "islands.main.copies=1", "search.population=100")
                ),
            }
            if name != "bnh":  # pygmo's NSGA-II takes no constraints
                runs["pygmo"] = timed(with_pygmo, name, seed)
            row: dict[str, Any] = {"problem": name}
            for label, (front, seconds) in runs.items():
                row |= {
                    f"{label} IGD": moocore.igd(front, ref=get_problem(name).pareto_front()),
                    f"{label} s": seconds,
                }
            rows.append(row)
    table = pd.DataFrame(rows).groupby("problem", sort=False).median()
    show(
        table.assign(
            **{
                "IGD ratio": table["default IGD"] / table["pymoo IGD"],
                "one island time ratio": table["one island s"] / table["pymoo s"],
            }
        ).reset_index()
    )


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
    one, two = (timed(job.run, Processes(count))[1] for count in (1, 2))
    show([{"one worker s": one, "two workers s": two, "ratio": one / two}])


def coordinator() -> None:
    rows = []
    for count in (2, 16, 128):
        job = search("problem=pymoo", f"islands.main.copies={count}", "search.generations=20")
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
        own, per_island = (seconds - on_islands[0]) / 4 * 1000, on_islands[0] / 4 / count * 1000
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
        {"pymoo": against_pymoo, "slow_objective": slow_objective, "coordinator": coordinator},
    )
