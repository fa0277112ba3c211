"""What the islands and each operator add on tables, at equal CPU time."""

import copy
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.harness import geometric_mean, main, on_all_cores, show, split
from rbfmo.config.composition.compose import compose
from rbfmo.data.dataset import Rows
from rbfmo.data.source import DataSource
from rbfmo.data.table import Table
from rbfmo.data.target import read_target
from rbfmo.evolution.engines.serial import Serial
from rbfmo.evolution.problem import points_of
from rbfmo.evolution.search import Search
from rbfmo.families.network.memetic import greedy
from rbfmo.families.network.regression import Networks
from rbfmo.runs.config import load_config

TABLES, SEEDS, ROWS, SECONDS = ("airfoil", "kin8nm"), 10, 1000, 4
CLASS_TABLES = ("car_evaluation", "ionosphere", "vehicle1")


def island_variants(base: Any) -> dict[str, Any]:
    def on_each(**change: Any) -> Any:
        return {**base, "islands": {n: {**i, **change} for n, i in base["islands"].items()}}

    return {
        "a fifth migrates": {**base, "emigrants": {**base["emigrants"], "count": None}},
        "no migration": {**base, "migration": {"_target_": "migration/none"}},
        "survival by hypervolume": on_each(algorithm="hypervolume"),
        "pymoo's NSGA-II": on_each(algorithm="nsga2"),
        "adaptive": on_each(adaptive=True),
    }


def variants() -> dict[str, Any]:
    base = compose(
        "problem=regression", f"search.max_seconds={SECONDS}", "search.generations=100000"
    )
    islands = list(base["islands"].values())
    crossovers, mutations = (
        [name for i in islands for name in i.get(role, [])] for role in ("crossovers", "mutations")
    )
    mixed = {
        **islands[0],
        "offspring": sum(island["offspring"] for island in islands),
        "mutations": mutations,
        "crossover_probability": float(
            np.mean([i.get("crossover_probability", 0) for i in islands])
        ),
    }
    found = {
        "default islands": base,
        "one mixed population": {**base, "islands": {"mixed": mixed}},
        "one greedy pass": {
            **base,
            "islands": {"mixed": mixed},
            "search": {"generations": 0, "population": 2},
        },
    }
    found |= island_variants(base)
    for name in dict.fromkeys([*crossovers, *mutations]):
        found[f"without {name}"] = variant = copy.deepcopy(base)
        for island in variant["islands"].values():
            for role in ("crossovers", "mutations"):
                island[role] = [other for other in island.get(role, []) if other != name]
    return found


def one_run(path: Path, seed: int, label: str, config: Any) -> dict[str, Any]:
    train, test = split(pd.read_csv(path), seed)
    target = train.columns[-1]
    table, column, values = read_target(Table(train.head(ROWS)), target, "regression")
    dataset = DataSource(target=target).encode(table, column, Rows(np.empty((ROWS, 0)), values))
    problem = Networks(schema=dataset.schema, rows=dataset.train, seed=seed)
    plan = load_config({**config, "seed": seed}).plan(problem.population, problem.generations)
    with Serial().open(search := Search(problem, plan), 1) as workers:
        front = list(search.front(search.finish(workers)))
    if plan.generations == 0:  # a population of two would keep only the ends of the pass
        front = problem.evaluate_all(greedy(problem, np.random.default_rng(seed)))
    errors, objectives = [], []
    for units in (8, 16, 32):
        within = [s for s in front if s.objectives[1] <= units * (train.shape[1] + 1) + 1]
        best = min(within, key=lambda solution: solution.objectives[0])
        errors.append(
            np.sqrt(np.mean((problem.model(best.genome).predict(test) - test[target]) ** 2))
        )
        objectives.append(best.objectives[0])
    return {
        "variant": label,
        "table": path.stem,
        "seed": seed,
        "search": geometric_mean(objectives),
        "test": geometric_mean(errors),
    }


def rules_run(path: Path, seed: int, label: str, config: Any) -> dict[str, Any]:
    """The search's own error, at up to 4, 8 and 16 conditions."""
    data = {"path": str(path), "target": pd.read_csv(path, nrows=0).columns[-1]}
    search = load_config({**config, "seed": seed, "data": data}).experiment()
    with Serial().open(search, 1) as workers:
        front = points_of(search.front(search.finish(workers)))
    errors = [front[front[:, 1] <= size, 0].min() for size in (4, 8, 16)]
    return {"variant": label, "table": path.stem, "seed": seed, "search": geometric_mean(errors)}


def compared(run: Any, paths: list[Path], options: dict[str, Any]) -> None:
    tasks = [
        (p, seed, *variant) for p in paths for seed in range(SEEDS) for variant in options.items()
    ]
    results = pd.DataFrame(on_all_cores(run, tasks)).set_index(["variant", "table", "seed"])
    rows = []
    for label in options:
        logs = np.log(results.loc[label] / results.loc["default islands"])
        cells = {
            f"{name} error": f"{np.exp(logs[name].mean()):.3f} ± {logs[name].sem():.3f}"
            for name in results
        }
        rows.append({"variant": label, **cells})
    show(rows)


def networks(data: Path) -> None:
    compared(one_run, [next(data.rglob(f"{name}.csv")) for name in TABLES], variants())


def rules(data: Path) -> None:
    base = compose("problem=rules")
    options = {"default islands": base, **island_variants(base)}
    compared(rules_run, [next(data.rglob(f"{name}.csv")) for name in CLASS_TABLES], options)


if __name__ == "__main__":
    main(__doc__, {"networks": networks, "rules": rules}, data=True)
