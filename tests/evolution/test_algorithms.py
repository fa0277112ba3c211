"""pymoo's algorithms on islands, the budget, and the sharing of effort."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.problems import get_problem
from toys import OnesAndZeros, search, states

from rbfmo.config.composition.compose import compose
from rbfmo.errors import UserError
from rbfmo.evolution import search as search_module
from rbfmo.evolution.algorithms import from_pymoo
from rbfmo.evolution.checkpoint import load_checkpoint, save_checkpoint
from rbfmo.evolution.effort import divided
from rbfmo.evolution.engines.processes import Processes
from rbfmo.evolution.problem import Solution
from rbfmo.runs.config import load_config

SMALL = ("search.population=12", "search.max_evaluations=700")


def job(*overrides):
    return load_config(compose("problem=pymoo", *SMALL, *overrides)).experiment()


@pytest.mark.parametrize("name", ["zdt1", "osy"])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (from_pymoo.NSGA2, lambda: NSGA2(20)),
        (from_pymoo.NSGA3, lambda: NSGA3(from_pymoo.directions(2, 20))),
        (from_pymoo.SMSEMOA, lambda: SMSEMOA(20)),
    ],
)
def test_given_pymoos_children_the_survivors_are_pymoos(ours, theirs, name):
    def solutions(population):
        return [Solution(None, tuple(i.F), float(i.CV[0])) for i in population]

    algorithm, adapter, memory, members = theirs(), ours(), {}, []
    algorithm.setup(problem := get_problem(name), seed=1)
    for _ in range(15):
        children = algorithm.ask()
        algorithm.evaluator.eval(problem, children)
        rng = np.random.default_rng()
        rng.bit_generator.state = algorithm.random_state.bit_generator.state
        arrivals = solutions(children)
        order, memory = adapter.survive(members, arrivals, 20, json.loads(json.dumps(memory)), rng)
        ours_now = {[*members, *arrivals][n] for n in order}
        algorithm.tell(infills=children)
        members = solutions(algorithm.pop)  # in pymoo's order, on which its ties depend
        assert ours_now == set(members)


def test_nsga2_prefers_the_less_crowded_of_two_equal_parents():
    members = [Solution(n, point) for n, point in enumerate([(0.0, 1.0), (0.5, 0.5)])]
    chosen = from_pymoo.NSGA2().select(
        members, {"crowding": [0.1, 9.0]}, 20, np.random.default_rng(0)
    )
    assert set(chosen.ravel()) == {1}


def test_nsga3_breaks_ties_between_equal_violations_by_the_seed_alone():
    members = [Solution(n, (float(n), 0.0), 1.0) for n in range(30)]
    first, second = (
        from_pymoo.NSGA3().select(members, {"crowding": [0] * 30}, 30, np.random.default_rng(0))
        for _ in range(2)
    )
    assert first.tolist() == second.tolist()


@pytest.mark.parametrize(
    "settings",
    [
        ("algorithm=default",),
        ("algorithm=nsga2", "problem.name=osy"),
        ("algorithm=nsga3", "problem.name=dtlz2"),
        ("algorithm=sms_emoa",),
        ("islands.main.algorithm=nsga3", "islands.steps.algorithm=sms_emoa"),
        ("algorithm=nsga2", "algorithm._target_=toys.TakingTurns"),
    ],
    ids=" ".join,
)
def test_the_end_is_the_same_on_workers_in_short_epochs_and_from_checkpoints(settings, monkeypatch):
    whole = job(*settings)
    *earlier, last = states(whole)
    assert last.evaluations == 700
    assert states(whole, Processes(2))[-1] == last
    for state in earlier[::4]:
        save_checkpoint(Path("state.json"), state, whole.problem)
        stored = load_checkpoint(Path("state.json"), whole.problem)[0]
        assert states(whole, state=stored)[-1] == last
    monkeypatch.setattr(search_module, "_EPOCH_SECONDS", 1e-9)
    assert states(whole)[-1] == last


def test_a_survivals_own_numbers_are_kept_between_generations():
    last = states(job("algorithm=nsga2", "algorithm._target_=toys.TakingTurns"))[-1]
    assert last.islands[0].memory["survival"]["calls"] == {"number": last.generation + 1}


def test_a_named_algorithm_is_one_population_whose_last_members_are_the_front():
    whole = job("algorithm=nsga2")
    last = states(whole)[-1]
    (island,) = last.islands
    assert set(whole.front(last)) <= set(island.members) and len(last.archive) > 12
    assert set(island.used) == {"crossover", "mutation"}


def test_on_a_table_a_named_algorithm_has_the_operators_of_all_islands():
    plan = load_config(compose("problem=german_credit", "algorithm=nsga3")).plan(24, 5)
    (island,) = plan.specialities
    assert isinstance(island.algorithm, from_pymoo.NSGA3) and island.offspring == 24
    assert {"add_rule", "tune_threshold"} <= dict(island.mutations).keys()


def test_the_papers_islands_run_nsga2():
    for islands in ("p1", "p2", "p3", "p4", "sequential_x1", "sequential_x2", "sequential_mixed"):
        plan = load_config(compose("experiment=mofa", f"islands={islands}")).plan(24, 5)
        assert {type(island.algorithm) for island in plan.specialities} == {from_pymoo.NSGA2}


def test_the_default_islands_stay_different():
    whole = job("search.population=60", "search.max_evaluations=6000")
    last = states(whole)[-1]
    after = whole.plan.migration.exchange(
        last.islands, whole.plan.specialities, np.random.default_rng(0)
    )
    first, second = (set(island.members) for island in after)
    assert 0 < len(first & second) < 30


class Counting(OnesAndZeros):
    calls = 0

    def evaluate(self, genome):
        self.calls += 1
        return super().evaluate(genome)


@pytest.mark.parametrize("budget", [3, 4, 17, 55, 56, 57, 130, 401])
def test_the_budget_is_spent_exactly(budget):
    problem = Counting(40)
    last = states(search(problem, islands=3, generations=None, max_evaluations=budget))[-1]
    assert last.evaluations == problem.calls == budget


def test_a_budget_too_small_for_the_islands_is_refused():
    with pytest.raises(UserError, match="2 are too few to start 3 islands"):
        states(search(OnesAndZeros(), islands=3, max_evaluations=2))


def test_a_budget_that_a_tiny_space_cannot_use_ends():
    last = states(search(OnesAndZeros(2), generations=None, max_evaluations=10**6))[-1]
    assert (last.generation, len(last.archive)) == (10, 3)


def changed(whole, *changes):
    pairs = zip(whole.plan.specialities, changes, strict=True)
    return replace(
        whole, plan=replace(whole.plan, specialities=[replace(s, **c) for s, c in pairs])
    )


def test_local_search_passes_the_budget_by_one_generation_at_most():
    def polish(genome, problem, rng):
        problem.local_evaluations += 9
        return genome

    whole = search(OnesAndZeros(40), islands=1, interval=99, generations=None, max_evaluations=500)
    last = states(changed(whole, {"local_search": polish}))[-1]
    assert last.spent(last.generation - 1) < 500 <= last.evaluations


def lengthen(genome, problem, rng):
    at = [*genome, 0].index(0) % len(genome)
    return (*genome[:at], 1, *problem.sample(rng)[at + 1 :])


def spoil(genome, problem, rng):
    return (0, *problem.sample(rng)[1:-1], 1)


@pytest.mark.parametrize(("adaptive", "share"), [(True, 0.75), (False, 0.5)])
def test_effort_goes_to_the_operator_and_the_island_that_gain(adaptive, share):
    whole = search(OnesAndZeros(400), topology="none", generations=110, population=20)
    shared = {"adaptive": adaptive, "crossovers": (), "mutation_probability": 1.0}
    both = [("lengthen", lengthen), ("spoil", spoil)]
    last = states(changed(whole, shared | {"mutations": both}, shared | {"mutations": both[1:]}))[
        -1
    ]
    gaining, idle = last.islands
    assert gaining.used["lengthen"] / sum(gaining.used.values()) == pytest.approx(share, abs=0.04)
    assert 1 - idle.evaluations / last.evaluations == pytest.approx(share, abs=0.04)


def test_whole_shares_add_up():
    assert divided(10, [1, 1, 1]) == [3, 4, 3] and divided(1, [1, 3]) == [0, 1]
