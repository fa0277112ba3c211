"""The tuner against Optuna's samplers and random search: true regret after 60 evaluations."""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import optuna
import pandas as pd

from benchmarks.functions import FUNCTIONS
from benchmarks.harness import geometric_mean, main, on_all_cores, show, timed
from surrogate import Choice, Integer, Paper, Real, Study, minimize

BUDGET, SEEDS, NOISES = 60, 15, (0.0, 0.1)
SAMPLERS = {"TPE": "TPESampler", "GP": "GPSampler", "random": "RandomSampler"}
METHODS = {"ours": None, "paper": Paper()}


def with_optuna(sampler: str, objective: Callable[[Any], float], space: Any, seed: int) -> Any:
    def suggest(trial: Any, name: str, dimension: Any) -> Any:
        if isinstance(dimension, Choice):
            return trial.suggest_categorical(name, dimension.options)
        draw = trial.suggest_int if isinstance(dimension, Integer) else trial.suggest_float
        return draw(name, dimension.low, dimension.high, log=dimension.log)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        study = optuna.create_study(sampler=getattr(optuna.samplers, sampler)(seed=seed))
        study.optimize(
            lambda trial: objective({k: suggest(trial, k, d) for k, d in space.items()}), BUDGET
        )
    return study.best_params


def one_study(name: str, noise: float, seed: int, method: str) -> dict[str, Any]:
    function, rng = FUNCTIONS[name], np.random.default_rng(seed)

    results = []

    def objective(params: Any) -> float:
        true = function.evaluate(params)
        results.append((true + noise * rng.normal(), true))
        return results[-1][0]

    began = time.process_time()
    if method in SAMPLERS:
        best = with_optuna(SAMPLERS[method], objective, function.space, seed)
    else:
        best = minimize(objective, function.space, BUDGET, seed=seed, method=METHODS[method]).params
    regret = max(function.evaluate(best) - function.least, 1e-9)
    return {
        "function": name,
        "noise": noise,
        "method": method,
        "regret": regret,
        "lowest trial": max(min(results)[1] - function.least, 1e-9),  # Optuna's rule, for all
        "cpu": time.process_time() - began,
    }


def regret() -> None:
    methods = [*METHODS, *SAMPLERS]
    tasks = [
        (name, noise, seed, method)
        for name in FUNCTIONS
        for noise in NOISES
        for seed in range(SEEDS)
        for method in methods
    ]
    results = pd.DataFrame(on_all_cores(one_study, tasks))
    rows = []
    for rule in ("lowest trial", "regret"):
        medians = results.pivot_table(rule, ["noise", "function"], "method", "median", sort=False)
        rows += [
            {
                "noise": noise,
                "ours is scored on": rule.replace("regret", "its recommendation"),
                **{f"ours / {m}": geometric_mean(part["ours"] / part[m]) for m in methods[1:]},
            }
            for noise, part in medians.groupby("noise")
        ]
    show(medians.map("{:.2g}".format).reset_index())
    show(rows)
    show(
        results.groupby("method", sort=False)["cpu"]
        .median()
        .rename("median CPU s per study")
        .reset_index()
    )


def long_study() -> None:
    study = Study({f"x{n}": Real(-1, 1) for n in range(16)}, 500)
    seconds = []
    for _ in range(500):
        (trial,), spent = timed(study.ask)
        study.tell(
            trial, sum((n + 1) * (x - 0.3) ** 2 for n, x in enumerate(trial.params.values()))
        )
        seconds.append(spent)
    show(
        [
            {
                "mean s per proposal": float(np.mean(seconds)),
                "slowest of the last 400": max(seconds[100:]),
                "best": study.result().value,
            }
        ]
    )


if __name__ == "__main__":
    main(__doc__, {"regret": regret, "long_study": long_study})
