import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.operators.survival.rank_and_crowding import RankAndCrowding

from rbfmo.evolution.archive import front_of
from rbfmo.evolution.indicators import hypervolume
from rbfmo.evolution.problem import Solution
from rbfmo.evolution.ranking import merit_order


def solutions(points):
    return [Solution(n, tuple(map(float, point))) for n, point in enumerate(points)]


@given(st.integers(0, 1000))
def test_survivors_are_those_of_pymoo(seed):
    rng = np.random.default_rng(seed)
    points = rng.random((60, 2))
    theirs = RankAndCrowding().do(
        Problem(n_obj=2), Population.new(F=points), n_survive=25, return_indices=True
    )
    ours = merit_order(solutions(points), 25, rng)
    # The two ends of a front tie, so the choice may differ if there is room for just one.
    assert len(set(ours) - set(theirs)) <= 1


def test_order_is_rank_then_crowding_then_clones_then_violation():
    members = solutions([(0, 9), (9, 0), (5, 5), (1, 8), (6, 6), (0, 9)])
    members += [Solution(6, (0.0, 0.0), 2.0), Solution(7, (0.0, 0.0), 1.0)]
    order = merit_order(members, 8, np.random.default_rng(0))
    assert set(order[:2]) == {1, 5}
    assert order[2:] == [2, 3, 4, 0, 7, 6]


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1, max_size=30))
def test_archive_is_the_distinct_undominated_points(points):
    expected = {
        p for p in points if not any(q != p and q[0] <= p[0] and q[1] <= p[1] for q in points)
    }
    assert [s.objectives for s in front_of(solutions(points))] == sorted(
        expected, key=lambda p: p[1]
    )


def test_a_full_archive_keeps_its_ends():
    kept = front_of(solutions([(n, 99 - n) for n in range(100)]), 10)
    assert (len(kept), kept[0].objectives, kept[-1].objectives) == (10, (99, 0), (0, 99))


def test_hypervolume_of_a_staircase():
    assert hypervolume(solutions([(1, 3), (2, 1)]), (4, 4)) == 7
