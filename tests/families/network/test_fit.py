import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from networks import f2_problem, mixed_network, problem_on, wavy_problem

from rbfmo.families.network.descent import descend
from rbfmo.families.network.fit import Fit
from rbfmo.families.network.memetic import Refine
from rbfmo.families.network.network import Network, Unit
from rbfmo.families.network.paper.f2 import TABLE_1

SAMPLE = wavy_problem().scaled
seeds = st.integers(0, 10_000)


def design(units, linear):
    x = SAMPLE.inputs
    return np.column_stack(
        [*(np.exp(-((u.rows @ x) ** 2).sum(axis=0)) for u in units), *x[list(linear)], x[-1]]
    )


def test_parameters_are_counted_by_shape():
    network = mixed_network(np.random.default_rng(0))
    assert [(unit.shape, unit.parameters) for unit in network.units] == [
        ("round", 5),
        ("ellipse", 5),
        ("ridge", 5),
    ]
    assert network.parameters == 17


@given(seeds, st.sampled_from([1e-12, 0.3]))
def test_weights_match_an_independent_solver(seed, penalty):
    network = mixed_network(np.random.default_rng(seed), (penalty, penalty))
    stacked = np.vstack([design(network.units, network.linear), np.sqrt(penalty) * np.eye(5)])
    expected = np.linalg.lstsq(stacked, np.concatenate([SAMPLE.loss.target, np.zeros(5)]))[0]
    np.testing.assert_allclose(Fit(network, SAMPLE).weights[:, 0], expected, rtol=1e-7, atol=1e-9)


@given(seeds)
def test_jacobian_and_gradient_match_finite_differences(seed):
    fit = Fit(mixed_network(np.random.default_rng(seed), (0.1, 0.2)), SAMPLE)
    linear = len(fit.basis)
    for index, step in enumerate(1e-6 * np.eye(len(fit.negative_gradient) - linear), start=linear):
        ahead, behind = fit.moved(step), fit.moved(-step)
        change = (
            design(ahead.network.units, [1]) - design(behind.network.units, [1])
        ) @ fit.weights[:, 0]
        np.testing.assert_allclose(fit.jacobian()[index], change / 2e-6, atol=1e-6)
        assert fit.negative_gradient[index] == pytest.approx(
            (behind.cost - ahead.cost) / 4e-6, abs=1e-5
        )


def test_leave_one_out_is_exact_for_a_linear_model():
    fit = Fit(Network((), (0, 1, 2)), SAMPLE)
    x, y = SAMPLE.inputs.T, SAMPLE.loss.target
    expected = [
        y[n] - x[n] @ np.linalg.lstsq(np.delete(x, n, 0), np.delete(y, n))[0] for n in range(len(y))
    ]
    np.testing.assert_allclose(fit.left_out_residual, expected, atol=1e-9)


@given(seeds)
def test_descent_lowers_the_cost_and_keeps_every_shape(seed):
    fit = Fit(mixed_network(np.random.default_rng(seed), (0.1, 0.1)), SAMPLE)
    better, _ = descend(fit, 5, 1e-3)
    assert better.cost < fit.cost
    assert [unit.shape for unit in better.network.units] == ["round", "ellipse", "ridge"]
    assert np.ptp(better.network.units[0].rows.diagonal()) == 0


def test_penalties_fade_without_noise_and_stay_with_it():
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 2, (200, 1))
    errors = []
    for noise in (0, 0.1):
        problem = problem_on(X, np.exp(-((X[:, 0] - 0.3) ** 2)) + rng.normal(0, noise, 200))
        network = problem.empty.plus(Unit.sphere(np.zeros(1), 1.0))
        for _ in range(4):
            network = Refine()(network, problem, rng)
        errors.append((problem.fit(network).error, max(network.penalties)))
    assert errors[0] < (1e-7, 0) and errors[0][1] < 1e-9
    assert errors[1][1] > 1e-3


def test_table_1_reproduces_f2():
    problem = f2_problem()
    target = problem.rows.target
    assert (target.min(), target.max(), target.std()) == pytest.approx(
        (-0.9565, 2.1511, 0.3313), abs=1e-4
    )
    offset, scale = problem.features[0].offset, problem.features[0].scale
    units = tuple(Unit.sphere((row[:2] - offset) / scale, row[2] / scale) for row in TABLE_1)
    assert problem.fit(Network(units)).error < 1e-9
