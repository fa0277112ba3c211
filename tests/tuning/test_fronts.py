"""Several objectives, constraints, known results and conditional settings."""

import csv
import json
import math
import subprocess
import sys
from pathlib import Path

import moocore
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pymoo.problems import get_problem

from surrogate import Choice, Integer, Paper, Real, Study, TuningError, minimize
from surrogate.fronts.gain import expected_gain
from surrogate.fronts.models import Belief
from surrogate.goals import Goals
from surrogate.warp import Warp

SPACE = {"x": Real(0, 1), "y": Real(-1, 1), "kind": Choice(["a", "b"])}
GOALS = {"objectives": {"cost": "min", "gain": "max"}, "constraints": {"load": {"max": 8}}}


def trade(params):
    """The front is gain = sqrt(cost), up to a cost of 0.8."""
    loss = (params["y"] - 0.3) ** 2 + (params["kind"] == "a")
    return {"cost": params["x"], "gain": params["x"] ** 0.5 - loss, "load": 10 * params["x"]}


def finish(study, objective, batch=1, stop=math.inf):
    while len(study.trials) < stop and (trials := study.ask(batch)):
        for trial in trials:
            study.tell(trial, objective(trial.params))
    return study


def volume(result, reference, signs=1):
    points = np.array([[*trial.outputs.values()][: len(reference)] for trial in result.front])
    return moocore.hypervolume(points * signs, ref=reference)


@pytest.mark.parametrize("batch", [1, 6])
def test_the_front_is_found_in_the_users_signs_and_within_the_limits(batch):
    result = finish(Study(SPACE, 40, **GOALS), trade, batch).result()
    costs = [trial.outputs["cost"] for trial in result.front]
    assert costs == sorted(costs) and 0.75 < costs[-1] <= 0.8 and len(costs) > 12
    best = 2 / 3 * 0.8**1.5 + 0.2 * 0.8**0.5
    assert 0.94 * best < volume(result, [1, 0], [1, -1]) < best
    assert 0.1 < result.params["x"] == result.value < 0.5


@pytest.mark.parametrize(
    ("problem", "reference", "least"),
    [
        # The true volumes are 0.807 and 1.33. Half is found if the search clings to the edges,
        # or stays on the first of the five pieces.
        (get_problem("dtlz2", n_var=5, n_obj=3), [1.1] * 3, 0.6),
        (get_problem("zdt3", n_var=4), [1.1] * 2, 1.15),
    ],
    ids=["dtlz2", "zdt3"],
)
def test_it_leaves_the_edges_and_finds_other_pieces(problem, reference, least):
    space = {f"x{n}": Real(0, 1) for n in range(problem.n_var)}
    objectives = dict.fromkeys("abc"[: problem.n_obj], "min")
    result = minimize(
        lambda params: problem.evaluate(np.array([*params.values()])), space, objectives=objectives
    )
    assert volume(result, reference) > least


def test_one_objective_is_maximised_with_or_without_a_limit():
    free = minimize(trade, SPACE, 25, objectives={"gain": "max"})
    assert free.value == pytest.approx(1, abs=0.02) == free.front[0].outputs["gain"]
    limits = {"load": {"min": 1, "max": 2.5}}
    bound = minimize(trade, SPACE, 30, objectives={"gain": "max"}, constraints=limits)
    assert 0.47 < bound.value <= 0.5 and len(bound.front) == 1


def test_a_series_is_read_by_its_labels():
    goals = Goals({"a": "min", "b": "max"}, None)
    assert (
        goals.read(pd.Series({"b": 2, "a": 1})) == goals.read(pd.Series([1, 2])) == {"a": 1, "b": 2}
    )


def test_without_a_feasible_trial_nothing_is_recommended():
    result = minimize(
        trade, SPACE, 8, objectives={"gain": "max"}, constraints={"load": {"min": 11}}
    )
    assert (result.params, result.front) == ({}, []) and "No trial" in result.summary


def test_failures_are_steered_away_from():
    def fragile(params):
        return trade(params) if params["x"] < 0.5 else {}

    result = minimize(fragile, SPACE, 40, **GOALS)
    assert sum(bool(trial.error) for trial in result.trials[10:]) <= 8
    assert result.front[-1].outputs["cost"] > 0.4


def test_a_huge_output_is_no_penalty_unless_it_is_always_the_same():
    study = Study({"x": Real(0, 1)}, 1, objectives={"a": "min", "b": "min"})
    for x, outputs in enumerate([(0, 3), (2e10, 2), (3e10, 1), (1e10, 1e30), (2.5e10, 1e30)]):
        study.add({"x": x / 4}, outputs)
    assert [trial.number for trial in study.observed] == [0, 1, 2]


def test_a_tie_for_the_lowest_value_does_not_hide_lower_ones():
    def objective(params):
        return params["n"], (params["x"] - 0.5) ** 2 + 10 / params["n"]

    study = Study({"n": Integer(1, 9), "x": Real(0, 1)}, 15, objectives={"n": "min", "b": "min"})
    for number in range(12):
        study.add(params := {"n": 5 + number % 4, "x": number / 11}, objective(params))
    assert finish(study, objective).result().front[0].params["n"] == 1


def test_a_small_space_is_tried_once_and_then_the_study_ends():
    space = {"n": Integer(1, 6), "kind": Choice(["a", "b"])}
    result = minimize(lambda p: (p["n"], -p["n"]), space, 30, objectives={"a": "min", "b": "min"})
    assert len({str(trial.params) for trial in result.trials}) == len(result.trials) == 12


def test_a_resumed_front_is_the_unbroken_one_and_other_goals_are_refused():
    def opened(**options):
        study = Study(SPACE, 20, **options)
        study.add(known := {"x": 0.2, "y": 0.3, "kind": "b"}, trade(known))
        return study

    finish(opened(path="s.jsonl", **GOALS), trade, 4, stop=14).ask(2)
    resumed = finish(opened(path="s.jsonl", **GOALS), trade, 4)
    assert resumed.trials == finish(opened(**GOALS), trade, 4).trials
    with pytest.raises(TuningError, match="other objectives"):
        Study(SPACE, 20, path="s.jsonl", objectives={"cost": "max", "gain": "max"})


def test_known_results_cost_no_budget_and_replace_the_design():
    study = Study({"x": Real(0, 1)}, 3)
    for x in np.linspace(0, 1, 12):
        study.add({"x": x, "remark": "mine"}, (x - 0.42) ** 2)
    study.add({"x": 0.99}, math.nan)
    result = finish(study, lambda params: (params["x"] - 0.42) ** 2).result()
    assert [trial.role for trial in result.trials] == ["given"] * 13 + ["proposal"] * 3
    assert result.params["x"] == pytest.approx(0.42, abs=0.005)
    for params, outcome in [({"x": 2}, 1), ({}, 1), ({"x": 0.5}, "high")]:
        with pytest.raises(TuningError, match="cannot add"):
            study.add(params, outcome)


def test_a_setting_is_given_only_under_its_choice():
    space = {
        "boost": Real(0, 1, when={"nesterov": True}),
        "solver": Choice(["sgd", "adam", "lion"]),
        "nesterov": Choice([False, True], when={"solver": "sgd"}),
        "beta": Real(0, 1, when={"solver": ["adam", "lion"]}),
    }

    def loss(params):
        return (params["boost"] - 0.7) ** 2 if "boost" in params else 0.2 + params.get("beta", 0)

    result = minimize(loss, space, 35, path="s.jsonl")
    assert {frozenset(trial.params) - {"solver"} for trial in result.trials} == set(
        map(frozenset, [["beta"], ["nesterov"], ["nesterov", "boost"]])
    )
    assert result.params["boost"] == pytest.approx(0.7, abs=0.03)
    assert Study(space, 35, path="s.jsonl").trials == result.trials


@pytest.mark.parametrize(
    ("space", "options", "message"),
    [
        (SPACE, {"objectives": {"cost": "low"}}, "allowed: min, max"),
        (SPACE, {"objectives": ["cost"]}, "objectives: got"),
        (SPACE, {"constraints": {"load": {"max": 1}}}, "objectives: got"),
        (SPACE, {**GOALS, "constraints": {"load": 8}}, "constraints.load"),
        (SPACE, {**GOALS, "constraints": {"load": {"min": 2, "max": 1}}}, "min below max"),
        (SPACE, {**GOALS, "method": Paper()}, "need Iterated"),
        ({**SPACE, "z": Real(0, 1, when={"x": 1})}, {}, "not a Choice"),
        ({**SPACE, "z": Real(0, 1, when={"kind": "c"})}, {}, "kind has"),
        ({"z": Choice([1], when={"z": 1})}, {}, "depend on each other"),
    ],
)
def test_mistakes_are_named(space, options, message):
    with pytest.raises(TuningError, match=message):
        Study(space, 10, **options)


@given(st.lists(st.floats(-1e6, 1e6), min_size=3, max_size=9), st.floats(0.01, 10))
def test_the_warp_keeps_the_order_and_can_be_undone(values, bend):
    values = np.sort(np.round(values, 2))
    warp = Warp(values, either_side=True)
    warped = warp.set_bend(torch.tensor(bend, dtype=torch.float64), 0)[0]
    assert (np.diff(warped) >= 0).all()
    assert warp.forward(torch.as_tensor(values)).numpy() == pytest.approx(warped.numpy())
    assert warp.inverse(warped).numpy() == pytest.approx(values, abs=1e-3)


@pytest.mark.parametrize(("count", "orthant"), [(2, math.pi / 4), (3, math.pi / 6)])
def test_the_gain_of_a_certain_point_is_the_hypervolume_that_it_adds(count, orthant):
    class Certain:
        goals = Goals(dict.fromkeys("abc"[:count], "min"), None)

        def believe(self, points):
            return Belief(points.T, 0 * points.T, points.T[:0], 0)

        def objectives(self, belief, _):
            return belief.mean.T[:, None]

    front, point, corner = 0.2 + 0.5 * np.eye(count), np.full((1, count), 0.3), np.ones(count)
    surface = expected_gain(Certain(), front, 0 * corner, corner, 1, np.random.default_rng(0))
    before, after = (moocore.hypervolume(p, ref=corner) for p in (front, np.vstack([front, point])))
    gain = orthant * math.exp(-surface(torch.as_tensor(point)))
    assert gain == pytest.approx(after - before, rel=0.05)


APP = """
import hydra

@hydra.main(".", "config", version_base="1.3")
def main(config):
    assert config.kind == "b" or config.y == 0
    return config.x, config.x ** 0.5 - (config.y - 0.3) ** 2, 10 * config.x

main()
"""


def test_the_sweeper_takes_several_numbers_and_conditions():
    Path("app.py").write_text(APP)
    Path("config.yaml").write_text("x: 0.9\ny: 0\nkind: a\n")
    sweep = [sys.executable, "app.py", "-m", "hydra/sweeper=surrogate", "hydra.sweeper.budget=16"]
    sweep += ["x=interval(0,1)", "y=interval(-1,1)", "kind=a,b"]
    refused = subprocess.run(sweep, capture_output=True, text=True)
    assert refused.returncode == 1 and "hydra.sweeper.objectives" in refused.stderr
    sweep += ["hydra.sweeper.objectives={cost:min,gain:max}", "hydra.sweeper.when={y:{kind:b}}"]
    sweep += ["hydra.sweeper.constraints={load:{max:8}}", "hydra.sweep.dir=study"]
    subprocess.run(sweep, check=True)
    front = list(csv.DictReader(Path("study/front.csv").read_text().splitlines()))
    assert list(front[0]) == ["trial", "cost", "gain", "load", "x", "y", "kind"] and len(front) > 3
    assert all(
        float(row["load"]) <= 8 and (row["y"] == "") == (row["kind"] == "a") for row in front
    )
    lines = Path("study/trials.jsonl").read_text().splitlines()
    assert not any(json.loads(line).get("error") for line in lines)
    assert Path("study/tuning.html").read_text().count("<img") == 3
