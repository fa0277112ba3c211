"""The contract of every operator in conf/operators/networks.yaml, and the default ones' effects."""

import inspect

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from networks import mixed_network, problem_on, wavy_problem

from rbfmo.config.composition.compose import compose
from rbfmo.config.parts import build
from rbfmo.families.network.growth import borrow_unit, grow_row, grow_terms, grow_unit
from rbfmo.families.network.memetic import Refine
from rbfmo.families.network.network import Network, Unit
from rbfmo.families.network.pruning import drop_terms, drop_unit

OPERATORS = compose("problem=regression")["operators"]
PROBLEM = wavy_problem(max_parameters=30)


@pytest.mark.parametrize("name", OPERATORS)
@settings(max_examples=8)
@given(seed=st.integers(0, 10_000), units=st.integers(0, 3))
def test_operators_are_repeatable_leave_parents_alone_and_give_valid_networks(name, seed, units):
    operator = build(OPERATORS[name], name)
    count = (
        sum(
            p.kind is p.POSITIONAL_OR_KEYWORD
            for p in inspect.signature(operator).parameters.values()
        )
        - 2
    )
    rng = np.random.default_rng(seed)
    parents = [Network(mixed_network(rng).units[:units], (1,), (0.1, 0.1)) for _ in range(count)]
    before = [PROBLEM.encode(parent) for parent in parents]

    def children():
        made = operator(*parents, PROBLEM, np.random.default_rng(seed))
        return [made] if count == 1 else list(made)

    assert children() == children()
    assert [PROBLEM.encode(parent) for parent in parents] == before
    for child in children():
        assert np.isfinite(PROBLEM.evaluate(child)).all()
        assert PROBLEM.decode(PROBLEM.encode(child)) == child
        for unit in child.units:
            assert unit.rows[:, :-1].any(axis=1).all() and not unit.rows.flags.writeable
            assert not unit.round or np.ptp(unit.rows.diagonal()) == 0


X = np.random.default_rng(0).normal(size=(400, 4))


def fitted(y, *units, shapes=("round", "ellipse", "ridge")):
    problem = problem_on(
        X, y + np.random.default_rng(1).normal(0, 0.01, len(y)), shapes=list(shapes)
    )
    network = Network(units, (), (0.01, 0.01))
    return problem, Refine()(network, problem, np.random.default_rng(0))


ON_X0 = Unit(np.array([[1.0, 0, 0, 0, 0]]))
ON_X3 = Unit(np.array([[0, 0, 0, 1.0, 0]]))


def test_grow_terms_tilts_a_unit_towards_the_missing_input():
    problem, network = fitted(np.exp(-((X[:, 0] + 0.5 * X[:, 2]) ** 2)), ON_X0)
    assert grow_terms(network, problem, np.random.default_rng(0)).units[0].rows[0, 2] != 0


def test_grow_row_confines_a_unit_along_the_missing_input():
    problem, network = fitted(np.exp(-(X[:, 0] ** 2) - 0.3 * X[:, 1] ** 2), ON_X0)
    (unit,) = grow_row(network, problem, np.random.default_rng(0)).units
    assert np.flatnonzero(unit.rows[1, :-1]).tolist() == [1]


def test_grow_unit_goes_where_the_residual_is():
    problem, network = fitted(np.exp(-((X - 0.5) ** 2).sum(axis=1)), shapes=["round"])
    (unit,) = grow_unit(network, problem, np.random.default_rng(0)).units
    assert np.linalg.norm(unit.centre - 0.5) < 0.8


def test_pruning_removes_what_does_nothing():
    problem, network = fitted(np.exp(-(X[:, 0] ** 2)), ON_X3, ON_X0)
    assert drop_unit(network, problem, np.random.default_rng(0)).units == network.units[1:]
    problem, network = fitted(np.exp(-(X[:, 0] ** 2)), Unit(np.array([[1.0, 0.1, 0.1, 0, 0]])))
    (unit,) = drop_terms(network, problem, np.random.default_rng(0)).units
    assert unit.rows[0, 0] != 0 and unit.parameters < 5


def test_borrow_unit_takes_the_useful_one():
    problem, network = fitted(np.exp(-(X[:, 0] ** 2)))
    child, _ = borrow_unit(network, Network((ON_X3, ON_X0)), problem, np.random.default_rng(0))
    assert child.units == (ON_X0,)


@pytest.mark.parametrize("limit", [1, 2, 6, 12, 16])
def test_refinement_brings_a_network_within_the_limit(limit):
    rng = np.random.default_rng(0)
    assert Refine()(mixed_network(rng), wavy_problem(max_parameters=limit), rng).parameters <= limit
