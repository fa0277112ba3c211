"""Fronts from 80 evaluations, against Optuna's samplers and NSGA-II."""

import json
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import pandas as pd
import torch
from pymoo.problems import get_problem

from benchmarks.harness import geometric_mean, main, on_all_cores, show, timed
from benchmarks.problems import SLOW_MAIN, SLOW_OTHERS, SLOW_RUGGED
from rbfmo import optimize
from rbfmo.arrays import Array
from rbfmo.errors import UserError
from rbfmo.evolution.indicators import reference_beyond, volume
from rbfmo.problems.from_pymoo import as_problem
from surrogate import Real, Study

BUDGET, SEEDS, GP_SEEDS = 80, 5, 2
_MOST_FOR_GP = 4  # objectives; with six it grows past 7 GB
PROBLEMS = SLOW_MAIN | SLOW_OTHERS | SLOW_RUGGED
OURS: dict[str, dict[str, Any]] = {
    "ours": {"algorithm": "surrogate"},
    "ours, batch 8": {"algorithm": "surrogate", "batch": 8},
    "NSGA-II": {"algorithm": "nsga2", "population": 16},
}
SAMPLERS = {"GP": "GPSampler", "TPE": "TPESampler"}


def with_rbfmo(name: str, evaluations: int, seed: int, settings: dict[str, Any]) -> Array:
    problem = as_problem(PROBLEMS[name]())
    try:
        front = optimize(problem, evaluations=evaluations, seed=seed, n_jobs=1, **settings).front
    except UserError as error:
        if "keeps the constraints" not in str(error):
            raise
        return np.empty((0, len(problem.objectives)))
    return front[list(problem.objectives)].to_numpy()


def with_optuna(name: str, sampler: str, seed: int) -> Array:
    problem: Any = as_problem(PROBLEMS[name]())
    feasible = []

    def suggest(trial: Any, name: str, variable: Any) -> float:
        if variable.real or variable.integer:
            return (trial.suggest_float if variable.real else trial.suggest_int)(
                name, *variable.bounds
            )
        return trial.suggest_categorical(name, range(variable.bounds[1] + 1))

    def objective(trial: Any) -> Any:
        genome = tuple(suggest(trial, *named) for named in problem.space.variables.items())
        (solution,) = problem.evaluate_all([genome])
        trial.set_user_attr("constraints", solution.constraints)
        if solution.violation == 0:
            feasible.append(solution.objectives)
        return solution.objectives

    constrained = problem.evaluate_all([problem.sample(np.random.default_rng(0))])[0].constraints
    limits = (lambda trial: trial.user_attrs["constraints"]) if constrained else None
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    optuna.create_study(
        sampler=getattr(optuna.samplers, sampler)(seed=seed, constraints_func=limits),
        directions=["minimize"] * len(problem.objectives),
    ).optimize(objective, BUDGET)
    return np.reshape(feasible, (-1, len(problem.objectives)))


def one_search(name: str, method: str, seed: int, best: Array) -> dict[str, Any]:
    torch.set_num_threads(1)
    began = time.process_time()
    with warnings.catch_warnings(action="ignore"):
        if method in SAMPLERS:
            found = with_optuna(name, SAMPLERS[method], seed)
        else:
            found = with_rbfmo(name, BUDGET, seed, OURS[method])
    cpu, reference = time.process_time() - began, reference_beyond(best)
    missed = 1 - volume(found, reference, 2**16) / volume(best, reference, 2**16)
    print(name, method, seed, f"{missed:.3f} {cpu:.1f}", file=sys.stderr, flush=True)  # progress
    return {"problem": name, "method": method, "missed": max(missed, 1e-3), "cpu": cpu}


def _compare(names: list[str], gp_seeds: int) -> None:
    bests = on_all_cores(with_rbfmo, [(name, 20_000, 0, {"front_size": 400}) for name in names])
    tasks = [
        (name, method, seed, best)
        for name, best in zip(names, bests, strict=True)
        for method in (*SAMPLERS, *OURS)
        for seed in range(gp_seeds if method == "GP" else SEEDS)
        if method != "GP" or best.shape[1] <= _MOST_FOR_GP
    ]
    _show(pd.DataFrame(on_all_cores(one_search, tasks)))


def _show(results: pd.DataFrame) -> None:
    missed, cpu = (
        results.pivot_table(figure, "problem", "method", "median", sort=False)
        for figure in ("missed", "cpu")
    )
    worst = results[results["method"] == "ours"].groupby("problem")["missed"].max()
    table = missed.assign(**{"our worst seed": worst}).map("{:.3f}".format)
    show(table.assign(**{"CPU over GP": (cpu["ours"] / cpu["GP"]).round(2)}).reset_index())
    show(
        [
            {
                "ours over": method,
                "missed": geometric_mean((missed["ours"] / missed[method]).dropna()),
                "at worst": (missed["ours"] / missed[method]).max(),
                "CPU": geometric_mean((cpu["ours"] / cpu[method]).dropna()),
            }
            for method in missed.columns.drop("ours")
        ]
    )


def six_problems() -> None:
    _compare(list(SLOW_MAIN), GP_SEEDS)


def other_problems() -> None:
    _compare(list(SLOW_OTHERS), 1)


def rugged_problems() -> None:
    _compare(list(SLOW_RUGGED), 1)


def long_study() -> None:
    problem = get_problem("dtlz2", n_var=12, n_obj=3)
    space = {f"x{n}": Real(0, 1) for n in range(12)}
    study, again = (Study(space, 300, objectives=dict.fromkeys("abc", "min")) for _ in range(2))
    seconds = []
    for _ in range(300):
        (trial,), spent = timed(study.ask)
        study.tell(trial, outputs := problem.evaluate(np.array([*trial.params.values()])))
        again.add(trial.params, outputs)
        seconds.append(spent)
    first = timed(again.ask)[1]
    show([{"mean s": np.mean(seconds), "slowest s": max(seconds), "first after 300 added": first}])


_SLEEPER = r"""sleep 2
awk -v x=$1 -v y=$2 -v z=$3 'BEGIN {printf "{\"a\": %.9f, \"b\": %.9f}", x + z^2, (1 - x)^2 + y^2}'
"""


def workers() -> None:
    """A program that sleeps 2 s, in batches of 8."""
    variables = ",".join(f"{name}:{{real:[0,1]}}" for name in "xyz")
    rows, fronts = [], set()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sleeper.sh").write_text(_SLEEPER)
        for count in (1, 8):
            command = [
                *(sys.executable, "-m", "rbfmo", "problem=simulator", f"hydra.run.dir={count}"),
                "problem.command=[sh,sleeper.sh,'{x}','{y}','{z}']",
                *(f"problem.variables={{{variables}}}", "problem.objectives={a:min,b:min}"),
                *(f"search.max_evaluations={BUDGET}", "search.batch=8", f"engine.workers={count}"),
            ]
            began = time.perf_counter()
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            whole, run = time.perf_counter() - began, Path(folder, str(count))
            search = json.loads((run / "summary.json").read_bytes())["search_seconds"]
            rows.append({"search": search, "whole command": whole})
            fronts.add((run / "front.csv").read_bytes())
    show(rows)
    ratios = {f"{name}, times as fast": rows[0][name] / rows[1][name] for name in rows[0]}
    show([{**ratios, "same front": len(fronts) == 1}])


if __name__ == "__main__":
    parts = (six_problems, other_problems, rugged_problems, long_study, workers)
    main(__doc__, {part.__name__: part for part in parts})
