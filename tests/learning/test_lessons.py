import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rbfmo import RBFRegressor
from rbfmo.data.dataset import Rows
from rbfmo.families.network.regression import Networks
from rbfmo.learning.made_up import rows_between


@given(st.integers(0, 10_000))
def test_made_up_rows_take_real_cells_from_near_rows(seed):
    rng = np.random.default_rng(seed)
    inputs = rng.random((60, 3)) + 10 * (np.arange(60) % 2)[:, None]  # two far clusters
    made, weights = rows_between(Rows(inputs, np.zeros(60)), [0, 1, 2], 200, seed)
    assert all(np.isin(made[:, n], inputs[:, n]).all() for n in range(3))
    assert np.mean(np.ptp(made, axis=1) < 1) > 0.95 and np.isclose(weights.sum(), 60)
    assert len(np.unique(made, axis=0)) > 120


def test_the_lesson_lowers_the_error_of_a_network_that_has_fitted_noise(monkeypatch):
    def errors():
        for seed in range(2):
            rng = np.random.default_rng(seed)
            X = rng.random((2150, 6))
            truth = np.sin(5 * X[:, 0] * X[:, 1]) + X[:, 2:].sum(axis=1) ** 2 / 8
            y = truth[:150] + rng.normal(0, 0.3, 150)
            largest = RBFRegressor(generations=6, random_state=0).fit(X[:150], y).models_[-1]
            yield np.std(largest.predict(X[150:]) - truth[150:])

    taught = np.mean([*errors()])
    monkeypatch.setattr(Networks, "can_learn", lambda self, model: False)
    assert taught < 0.97 * np.mean([*errors()])
