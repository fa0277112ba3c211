"""Small problems with known answers."""

from dataclasses import replace

import numpy as np
from pymoo.core.survival import Survival

from rbfmo import Problem
from rbfmo.config.parts import load_settings
from rbfmo.evolution.engines.serial import Serial
from rbfmo.evolution.plan import Recipe
from rbfmo.evolution.search import Search

HOUSES = (  # a quick job on the table that the `houses` fixture writes
    "problem=regression",
    "data.path=houses.csv",
    "data.target=price",
    "problem.max_parameters=16",
    "problem.link=log",
)


class OnesAndZeros(Problem):
    """Leading ones against trailing zeros, both negated. The front is 1...10...0."""

    objectives = ("ones", "zeros")

    def __init__(self, length=8):
        self.length = length

    def sample(self, rng):
        return tuple(rng.integers(2, size=self.length).tolist())

    def evaluate(self, genome):
        return -[*genome, 0].index(0), -[*reversed(genome), 1].index(1)


def flip(genome, problem, rng):
    at = rng.integers(len(genome))
    return (*genome[:at], 1 - genome[at], *genome[at + 1 :])


def splice(first, second, problem, rng):
    at = rng.integers(len(first))
    return [first[:at] + second[at:], second[:at] + first[at:]]


class TakingTurns(Survival):
    """Keeps the best in another objective each time, so it needs its count of calls."""

    calls = 0

    def _do(self, problem, pop, *, n_survive, **_):
        self.calls += 1
        return pop[np.argsort(pop.get("F")[:, self.calls % 2], kind="stable")[:n_survive]]


def search(problem, *, islands=2, interval=3, topology="ring", seed=0, **budget):
    settings = {
        "seed": seed,
        "search": {"population": 12, "generations": 10, **budget},
        "operators": {name: {"_target_": f"toys.{name}"} for name in ("flip", "splice")},
        "islands": {"bits": {"copies": islands, "mutations": ["flip"], "crossovers": ["splice"]}},
        "topology": {"_target_": f"topology/{topology}"},
        "migration": {"_target_": "migration/periodic", "interval": interval},
        "emigrants": {"_target_": "emigrants/random", "count": 3},
        "replacement": {"_target_": "replacement/survival"},
    }
    return Search(
        problem, load_settings(Recipe, settings, "").plan(problem.population, problem.generations)
    )


def states(job, engine=None, state=None):
    with (engine or Serial()).open(job, len(job.plan.specialities)) as workers:
        return [replace(each, seconds=0.0) for each in job.evolve(workers, state)]
