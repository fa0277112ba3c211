"""The default search and the named algorithms against plain pymoo, at equal evaluations."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from typing import Any

import moocore
import numpy as np
import pandas as pd
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.core.problem import ElementwiseProblem
from pymoo.operators.crossover.ox import OrderCrossover
from pymoo.operators.crossover.pntx import TwoPointCrossover
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.mutation.inversion import InversionMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling, PermutationRandomSampling
from pymoo.optimize import minimize
from scipy import stats
from threadpoolctl import threadpool_limits

from benchmarks.harness import geometric_mean, main, on_all_cores, search, show
from benchmarks.problems import ENGINEERING, OTHERS, PROBLEMS, STANDARD
from rbfmo import optimize
from rbfmo.config.composition.compose import compose
from rbfmo.errors import UserError
from rbfmo.evolution.algorithms.from_pymoo import directions
from rbfmo.evolution.engines.serial import Serial
from rbfmo.evolution.indicators import igd_plus, reference_beyond, scaled, volume
from rbfmo.evolution.problem import points_of
from rbfmo.problems.from_pymoo import as_problem
from rbfmo.problems.searches import optimisation
from rbfmo.problems.true_fronts import true_front
from rbfmo.runs.config import load_config

SEEDS, EVALUATIONS, POINTS = 7, 20_000, 100
RIVALS = ("nsga2", "nsga3", "sms_emoa")
Method = Callable[[Any, int], Any]  # from a problem and a seed to the objectives of a front


def with_pymoo(algorithm: Any, problem: Any, seed: int) -> Any:
    found = minimize(problem, algorithm, ("n_eval", EVALUATIONS), seed=seed).pop
    feasible = found.get("F")[found.get("feas")]
    return moocore.filter_dominated(feasible) if len(feasible) else feasible


def plain(name: str, problem: Any, seed: int) -> Any:
    if name == "nsga3":
        return with_pymoo(NSGA3(directions(problem.n_obj, POINTS)), problem, seed)
    return with_pymoo(NSGA2(POINTS) if name == "nsga2" else SMSEMOA(POINTS), problem, seed)


def ours(name: str, problem: Any, seed: int) -> Any:
    result = optimize(
        problem, evaluations=EVALUATIONS, seed=seed, algorithm=name, front_size=POINTS
    )
    return result.front.iloc[:, : problem.n_obj].to_numpy()


def configured(overrides: tuple[str, ...], problem: Any, seed: int) -> Any:
    budget = (f"search.max_evaluations={EVALUATIONS}", f"search.front_size={POINTS}")
    settings = compose("problem=pymoo", *budget, *overrides)
    job = optimisation(as_problem(problem), load_config({**settings, "seed": seed}))
    with Serial().open(job, 1) as workers:
        return points_of(job.front(job.finish(workers)))


ONE_POPULATION = (
    "~islands.steps",
    "search.population=140",
    "islands.main.algorithm=hypervolume",
    "islands.main.crossovers=[crossover,centroid,jump,differential,coordinate]",
)
METHODS: dict[str, Method] = {
    **{f"pymoo {name}": partial(plain, name) for name in RIVALS},
    **{name: partial(ours, name) for name in ("default", *RIVALS)},
    "one population": partial(configured, ONE_POPULATION),
    "no migration": partial(configured, ("migration=none",)),
    "even effort": partial(
        configured, ("islands.main.adaptive=false", "islands.steps.adaptive=false")
    ),
    "crowding": partial(
        configured, ("islands.main.algorithm=crowding", "islands.steps.algorithm=crowding")
    ),
    "SBX alone": partial(
        configured, ("islands.main.crossovers=[crossover]", "islands.steps.crossovers=[crossover]")
    ),
}


def one_run(method: str, name: str, seed: int) -> tuple[Any, float]:
    problem = PROBLEMS[name]()
    optimize(PROBLEMS["zdt1"](), evaluations=9)  # imports and the config are paid for only once
    if "nsga3" in method:
        directions(problem.n_obj, POINTS)
    with threadpool_limits(1):
        began = time.process_time()
        front = np.empty((0, problem.n_obj))
        with suppress(UserError):  # nothing feasible was found
            front = METHODS[method](problem, seed)
        return front, time.process_time() - began


@cache
def runs(method: str) -> Mapping[str, list[tuple[Any, float]]]:
    """SMS-EMOA takes minutes per run past three objectives, and is left out there."""
    names = [n for n in PROBLEMS if "sms_emoa" not in method or PROBLEMS[n]().n_obj <= 3]
    if method != "default" and not method.startswith("pymoo"):
        names = [
            n for n in names if n in (STANDARD if method in RIVALS else STANDARD | ENGINEERING)
        ]
    tasks = [(method, name, seed) for name in names for seed in range(SEEDS)]
    found = iter(on_all_cores(one_run, tasks))
    return {name: [next(found) for _ in range(SEEDS)] for name in names}


@cache
def target(name: str) -> Any:
    """The true front; or else 1,000 even points of the best of all runs and of a long one."""
    problem = PROBLEMS[name]()
    if (known := true_front(problem)) is not None:
        return known
    long = optimize(
        problem, evaluations=5 * EVALUATIONS, seed=SEEDS, front_size=1000, population=200
    )
    methods = ("default", *(f"pymoo {rival}" for rival in RIVALS))
    fronts = [front for method in methods for front, _ in runs(method).get(name, ())]
    best = moocore.filter_dominated(np.vstack([*fronts, long.front.iloc[:, : problem.n_obj]]))
    unit, chosen, gaps = scaled(best), [0], np.full(len(best), np.inf)
    while len(chosen) < min(1000, len(best)):
        gaps = np.minimum(gaps, ((unit - unit[chosen[-1]]) ** 2).sum(axis=1))
        chosen.append(int(gaps.argmax()))
    return best[chosen]


def distances(method: str) -> dict[str, list[float]]:
    return {
        n: [igd_plus(f, target(n)) if len(f) else np.inf for f, _ in found]
        for n, found in runs(method).items()
    }


def medians(*methods: str) -> pd.DataFrame:
    return pd.DataFrame({m: pd.DataFrame(distances(m)).median() for m in methods}).loc[
        list(PROBLEMS)
    ]


def seconds(method: str) -> pd.Series:
    return pd.Series({n: np.median([s for _, s in found]) for n, found in runs(method).items()})


def summary(ratios: pd.Series) -> dict[str, float]:
    """Geometric means. A problem on which most runs find nothing feasible is counted apart."""
    finite = ratios[np.isfinite(ratios)]
    groups = {"standard": STANDARD, "engineering": ENGINEERING, "others": OTHERS, "all": PROBLEMS}
    parts = {name: finite[finite.index.isin(group)] for name, group in groups.items()}
    means = {name: geometric_mean(part) for name, part in parts.items() if len(part)}
    return {**means, "worst": finite.max(), "infeasible": int(np.isinf(ratios).sum())}


def best_of_pymoo() -> pd.Series:
    return medians(*(f"pymoo {name}" for name in RIVALS)).min(axis=1)


def against_pymoo() -> None:
    table = medians(*(f"pymoo {name}" for name in RIVALS), "default")
    table["ratio"] = table["default"] / best_of_pymoo()
    table["CPU"] = seconds("default") / seconds("pymoo nsga2")
    show(table.reset_index(names="problem"))
    show([{"measure": name, **summary(table[name])} for name in ("ratio", "CPU")])


def ablation() -> None:
    variants = ("default", "one population", "no migration", "even effort", "crowding", "SBX alone")
    ratios = medians(*variants).div(best_of_pymoo(), axis=0).dropna()
    cpu = {
        name: geometric_mean((seconds(name) / seconds("pymoo nsga2"))[ratios.index])
        for name in variants
    }
    show([{"variant": name, **summary(ratios[name]), "CPU": cpu[name]} for name in variants])


def named() -> None:
    rows = []
    for name in RIVALS:
        own, theirs = distances(name), distances(f"pymoo {name}")
        logs = np.array([np.log(own[n]) - np.log(theirs[n]) for n in own])
        p = [stats.mannwhitneyu(own[n], theirs[n]).pvalue for n in own]
        rows.append(
            {
                "algorithm": name,
                "problems": len(own),
                "IGD+ ratio": np.exp(logs.mean()),
                "its standard error": np.sqrt(logs.var(axis=1, ddof=1).mean() / logs.size),
                "problems with p below 0.05": int(np.sum(np.array(p) < 0.05)),
                "CPU": geometric_mean((seconds(name) / seconds(f"pymoo {name}")).dropna()),
            }
        )
    show(rows)


class Wrapped(ElementwiseProblem):  # type: ignore[misc]
    """A problem of one array variable, for plain pymoo."""

    def __init__(self, problem: Any, constraints: int) -> None:
        width = len(problem.space.low)
        super().__init__(n_var=width, n_obj=2, n_ieq_constr=constraints, xl=0, xu=1)
        self.inner = problem

    def _evaluate(self, x: Any, out: Any, *_: Any, **__: Any) -> None:
        values = self.inner.evaluate(dict.fromkeys(self.inner.variables, x))
        out.update(zip("FG", values, strict=True) if self.n_ieq_constr else {"F": values})


def combinatorial_run(settings: str, method: str, seed: int) -> Any:
    own = [f"algorithm={method}"] if method in ("default", "nsga2") else []
    job = search(*settings.split(), f"search.max_evaluations={EVALUATIONS}", f"seed={seed}", *own)
    if own:
        with Serial().open(job, 1) as workers:
            return points_of(job.front(job.finish(workers)))
    sampling, crossover, mutation = {
        "pymoo, two-point": (BinaryRandomSampling(), TwoPointCrossover(), BitflipMutation()),
        "pymoo, uniform": (BinaryRandomSampling(), UniformCrossover(), BitflipMutation()),
        "pymoo, order": (PermutationRandomSampling(), OrderCrossover(), InversionMutation()),
    }[method]
    algorithm = NSGA2(POINTS, sampling=sampling, crossover=crossover, mutation=mutation)
    return with_pymoo(algorithm, Wrapped(job.problem, int("knapsack" in settings)), seed)


def combinatorial() -> None:
    rows = []
    for name, rivals in (
        ("problem=knapsack", ("pymoo, two-point", "pymoo, uniform")),
        ("problem=knapsack problem.items=500", ("pymoo, two-point", "pymoo, uniform")),
        ("problem=salesman", ("pymoo, order",)),
    ):
        fronts = {
            method: on_all_cores(combinatorial_run, [(name, method, s) for s in range(SEEDS)])
            for method in ("default", "nsga2", *rivals)
        }
        best = moocore.filter_dominated(np.vstack([f for found in fronts.values() for f in found]))
        reference = reference_beyond(best)
        rows += [
            {
                "problem": name,
                "method": method,
                "IGD+": np.median([igd_plus(front, best) for front in found]),
                "hypervolume": np.median([volume(front, reference) for front in found])
                / volume(best, reference),
            }
            for method, found in fronts.items()
        ]
    show(rows)


if __name__ == "__main__":
    main(
        __doc__,
        {
            "pymoo": against_pymoo,
            "ablation": ablation,
            "named": named,
            "combinatorial": combinatorial,
        },
    )
