import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from networks import class_problem, mixed_network
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from rbfmo import RBFClassifier
from rbfmo.families.network import growth, memetic, pruning, rewarping
from rbfmo.families.network.fit import Fit
from rbfmo.families.network.network import Network
from rbfmo.learning import losses

pytestmark = pytest.mark.usefixtures("two_folds")

seeds, classes = st.integers(0, 10_000), st.integers(2, 4)


@pytest.fixture
def settled(monkeypatch):
    monkeypatch.setattr(losses, "_SETTLED", 1e-15)


@pytest.mark.parametrize("count", [2, 3, 4])
def test_a_linear_network_is_logistic_regression(count, settled):
    problem = class_problem(count)
    model, rows = problem.model(Network((), (0, 1, 2), outputs=count - 1)), problem.rows
    rival = LogisticRegression(C=1e12, tol=1e-10).fit(rows.inputs, rows.target)
    assert model.sizes["parameters"] == 4 * (count - 1)
    np.testing.assert_allclose(
        model.expected(rows.inputs), rival.predict_proba(rows.inputs), atol=2e-5
    )


@pytest.mark.parametrize("count", [2, 4])
def test_the_gradient_matches_finite_differences(count, settled):
    network = mixed_network(np.random.default_rng(0), (0.1, 0.2), count - 1)
    fit = Fit(network, class_problem(count).scaled)
    downhill = fit.negative_gradient[len(fit.design) :]
    steps = 1e-4 * np.eye(len(downhill))
    slopes = [(fit.moved(-step).cost - fit.moved(step).cost) / 4e-4 for step in steps]
    np.testing.assert_allclose(downhill, slopes, atol=1e-4)


@pytest.mark.parametrize(
    "operator",
    [
        growth.grow_unit,
        growth.grow_terms,
        growth.grow_row,
        pruning.drop_terms,
        pruning.drop_unit,
        rewarping.rewarp,
        memetic.Refine(steps=2),
    ],
)
@given(seed=seeds, count=classes)
def test_the_regressors_operators_work_on_classes(operator, seed, count):
    problem, rng = class_problem(count), np.random.default_rng(seed)
    child = operator(mixed_network(rng, (1.0, 1.0), count - 1), problem, rng)
    assert child.outputs == count - 1 and problem.decode(problem.encode(child)) == child
    assert 0 < problem.evaluate(child)[0] < 1.5 * np.log(count)


def test_the_probabilities_of_three_curved_classes_are_found():
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 2, (4000, 3))
    truth = softmax(np.c_[3 - 2 * (X[:, :2] ** 2).sum(axis=1), 2 * X[:, 0], 0 * X[:, 0]], axis=1)
    y = (rng.random((4000, 1)) > truth.cumsum(axis=1)).sum(axis=1)
    fitted = RBFClassifier(generations=3, random_state=0).fit(X[:1000], y[:1000])
    assert np.abs(fitted.predict_proba(X[1000:]) - truth[1000:]).mean() < 0.03
