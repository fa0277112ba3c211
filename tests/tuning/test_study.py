import math
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from surrogate import Choice, Integer, Paper, Real, Study, TuningError, minimize
from surrogate.descent import descend, gradient
from surrogate.designs import grid, sobol
from surrogate.paper import Mlp
from surrogate.space import Space

PLANE = {"x": Real(-1, 1), "y": Real(-1, 1)}
MIXED = {
    "rate": Real(1e-4, 1, log=True),
    "size": Integer(5, 50),
    "even": Integer(0, 7, step=2),
    "kind": Choice(["a", None, 3]),
}


def bowl(params):
    return (params["x"] - 0.3) ** 2 + 2 * (params["y"] + 0.4) ** 2


@given(st.integers(0, 1000))
def test_any_point_decodes_to_valid_settings_that_encode_back(seed):
    space = Space(MIXED)
    params = space.decode(np.random.default_rng(seed).uniform(-1.2, 1.2, (20, space.width)))
    assert all(p in space and type(p["size"]) is int and p["even"] in (0, 2, 4, 6) for p in params)
    assert space.decode(space.encode(params)) == [pytest.approx(p) for p in params]


def test_designs():
    space = Space({"a": Real(0, 1), "b": Real(0, 3), "c": Real(1e-2, 1, log=True)})
    points = space.decode(grid(space, 60, 0))
    assert [sorted({p[name] for p in points}) for name in "abc"] == [
        [0, 0.25, 0.5, 0.75, 1],
        pytest.approx([0, 1, 2, 3]),
        pytest.approx([0.01, 0.1, 1]),
    ]
    space = Space({"n": Integer(1, 4)})
    assert sorted(p["n"] for p in space.decode(sobol(space, 8, 0))) == [1, 1, 2, 2, 3, 3, 4, 4]


@pytest.mark.parametrize(
    "make",
    [
        lambda: Real(1, 1),
        lambda: Real(0, 1, log=True),
        lambda: Integer(0.5, 3),
        lambda: Choice([]),
        lambda: Paper(activation="relu"),
        lambda: Study(PLANE, 0),
    ],
)
def test_bad_settings_are_refused_at_once(make):
    with pytest.raises(TuningError):
        make()


def test_autograd_equals_the_papers_closed_form():
    rng = np.random.default_rng(0)
    network, g = Mlp(3, Paper(output_activation="logistic"), rng), rng.uniform(-1, 1, (5, 3))
    W, b, V, c = (p.detach().numpy() for p in (network.W, network.b, network.V, network.c))
    hidden = np.tanh(g @ W + b)
    output = 1 / (1 + np.exp(-(hidden @ V + c)))
    closed_form = np.einsum("j,ij,n,nj->ni", V, W, output * (1 - output), 1 - hidden**2)
    np.testing.assert_allclose(gradient(network, torch.as_tensor(g))[1], closed_form, atol=1e-14)


def test_descent_stops_at_the_bounds():
    ends = descend(
        lambda p: (p[:, 0] - 3) ** 2 + (p[:, 1] - 0.2) ** 2,
        np.zeros((1, 2)),
        -np.ones(2),
        np.ones(2),
        100,
        0.05,
    )
    np.testing.assert_allclose(ends, [[1, 0.2]], atol=1e-6)


def test_the_default_finds_a_minimum_within_its_budget_and_repeats():
    calls = []
    result = minimize(lambda params: calls.append(params) or bowl(params), PLANE, budget=25, seed=0)
    assert len(calls) == len(result.trials) == 25
    assert result.value == bowl(result.params) < 1e-4
    assert minimize(bowl, PLANE, budget=25, seed=0).trials == result.trials


def test_integers_logs_and_categories():
    def objective(p):
        return (
            (math.log10(p["rate"]) + 3) ** 2
            + ((p["size"] - 20) / 10) ** 2
            + (p["kind"] is not None)
        )

    best = minimize(objective, MIXED, budget=45, seed=0).params
    assert best["kind"] is None and objective(best) < 0.03


def test_the_papers_method_and_its_refinement():
    result = minimize(bowl, PLANE, budget=99, method=Paper(samples=25))
    assert [trial.role for trial in result.trials] == ["design"] * 25 + ["descent"] * 10
    assert result.facts["r2_held_out"] > 0.99 and result.value < 0.01
    finer = minimize(bowl, PLANE, budget=60, method=Paper(samples=9, min_r2=1.0))
    assert [trial.role for trial in finer.trials] == ["design"] * 50 + ["descent"] * 10


def test_under_noise_the_model_recommends_and_is_not_fooled_by_luck():
    rng = np.random.default_rng(0)
    result = minimize(lambda params: bowl(params) + rng.normal(0, 0.1), PLANE, budget=50, seed=0)
    assert min(trial.value for trial in result.trials) < -0.1
    assert bowl(result.params) < 0.03 and abs(result.value - bowl(result.params)) < 0.06


@pytest.mark.parametrize(
    ("start", "gains"), [({"x": -0.9, "y": 0.9}, True), ({"x": 0.3, "y": -0.4}, False)]
)
def test_the_winner_and_the_start_are_confirmed_on_fresh_seeds(start, gains):
    def objective(params, seed):
        return bowl(params) + np.random.default_rng(seed).normal(0, 0.05)

    result = minimize(objective, PLANE, budget=36, start=start)
    seeds = {
        role: [t.seed for t in result.trials if t.role == role]
        for role in ("confirm_best", "confirm_start")
    }
    assert len(result.trials) == 36 and seeds["confirm_best"] == seeds["confirm_start"]
    assert len({t.seed for t in result.trials}) == 33
    assert (
        result.confirmation.gained
        == gains
        == ("gained nothing" not in result.summary)
        == (result.params != start)
    )
    assert result.summary.count("Best settings") == 1
    assert result.summary.startswith(f"Best settings: x={result.params['x']:.5g} ")


@pytest.mark.parametrize(
    "failure", [lambda: 1 / 0, lambda: math.nan, lambda: -math.inf, lambda: None]
)
def test_failures_are_recorded_and_avoided(failure):
    result = minimize(
        lambda params: failure() if params["x"] < 0 else bowl(params), PLANE, budget=26, seed=0
    )
    assert sum(t.error is not None for t in result.trials[:10]) >= 4
    assert sum(t.error is not None for t in result.trials[10:]) <= 2
    assert result.value < 0.01


def test_a_broken_objective_stops_the_study_and_shows_its_error():
    calls = []
    with pytest.raises(TuningError, match="KeyError: 'z'") as raised:
        minimize(lambda params: calls.append(1) or params["z"], PLANE, budget=60)
    assert len(calls) == 10 and isinstance(raised.value.__cause__, KeyError)


@pytest.mark.parametrize("objective", [lambda params: 1.0, lambda params: 1e200 * params["n"]])
def test_flat_huge_and_exhausted_problems_end_well(objective):
    result = minimize(objective, {"n": Integer(1, 3)}, budget=14)
    assert result.value == objective({"n": 1}) == objective(result.params)


@pytest.mark.parametrize("method", [None, Paper(samples=16)])
def test_an_interrupted_study_resumes_without_repeating_a_trial(method):
    finished = []

    def objective(params):
        if len(finished) == 13 and not Path("stopped").exists():
            Path("stopped").touch()
            raise KeyboardInterrupt
        finished.append(params)
        return bowl(params)

    with pytest.raises(KeyboardInterrupt):
        minimize(objective, PLANE, budget=26, method=method, path="study.jsonl")
    with open("study.jsonl", "a") as file:
        file.write('{"number": 13, "par')
    result = minimize(objective, PLANE, budget=26, method=method, path="study.jsonl")
    assert [trial.params for trial in result.trials] == finished and len(finished) == 26
    with pytest.raises(TuningError, match="another space"):
        Study({"x": Real(0, 1)}, 5, path="study.jsonl")


def test_batches_are_spread_out_and_importance_finds_the_idle_setting():
    study = Study({**PLANE, "idle": Real(0, 1)}, 30)
    while batch := study.ask(4):
        assert len({tuple(trial.params.values()) for trial in batch}) == len(batch)
        for trial in reversed(batch):
            study.tell(trial, bowl(trial.params))
    effects = study.importance()["result"]
    assert study.result().value < 0.01 and effects["y"] > effects["x"] > 10 * effects["idle"]


def test_equal_options_tiny_steps_and_a_start_off_the_grid():
    space = {
        "features": Choice([1, 1.0]),
        "step": Real(1e-14, 4e-14, step=1e-14),
        "n": Integer(0, 9),
    }
    trials = minimize(
        lambda p: 0.0, space, budget=16, start={"features": 1, "step": 1e-14, "n": 2.5}
    ).trials
    assert {type(trial.params["features"]) for trial in trials} == {int, float}
    assert {trial.params["step"] for trial in trials} == {1e-14, 2e-14, 3e-14, 4e-14}
    assert all(type(trial.params["n"]) is int for trial in trials)


@pytest.mark.parametrize("budget", [15, 18, 20])
def test_without_noise_the_best_trial_and_its_value_are_returned(budget):
    def rough(params):
        return bowl(params) + 0.3 * math.sin(40 * params["x"]) * math.cos(31 * params["y"])

    result = minimize(rough, PLANE, budget=budget, seed=budget)
    best = min(result.trials, key=lambda trial: trial.value)
    assert (result.params, result.value) == (best.params, best.value)
    assert "noisy" not in result.summary


@pytest.mark.parametrize("penalty", [1e12, 1e300])
def test_a_huge_penalty_is_like_a_failure(penalty):
    result = minimize(
        lambda params: penalty if params["x"] < 0 else bowl(params), PLANE, budget=26, seed=0
    )
    assert result.value < 0.01 and "trials failed" in result.summary
