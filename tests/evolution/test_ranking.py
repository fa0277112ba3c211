import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.operators.survival.rank_and_crowding import RankAndCrowding

from rbfmo.evolution.archive import Archive, front_of, knee, spread
from rbfmo.evolution.indicators import hypervolume, igd_plus, scaled
from rbfmo.evolution.problem import Solution
from rbfmo.evolution.ranking import merit_order
from rbfmo.evolution.thinning import by_distance, by_hypervolume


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


def on_a_sphere(count, objectives, seed):
    points = np.abs(np.random.default_rng(seed).normal(size=(count, objectives)))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


@given(st.integers(0, 1000))
def test_thinning_by_distance_equals_its_definition(seed):
    points = on_a_sphere(30, 4, seed)
    unit, left = scaled(points), list(range(30))

    def gap(i):
        return min(np.linalg.norm(np.maximum(unit[j] - unit[i], 0)) for j in left if j != i)

    while len(left) > 12:
        left.remove(min(left, key=gap))
    assert by_distance(points, 12).tolist() == sorted(left, key=gap, reverse=True)


@pytest.mark.parametrize("thin", [by_distance, by_hypervolume, spread])
@pytest.mark.parametrize("objectives", [2, 3, 5])
def test_thinning_does_not_depend_on_the_objectives_units(thin, objectives):
    points = on_a_sphere(200, objectives, 0)
    units = 2.0 ** np.linspace(-30, 30, objectives).round()
    kept = thin(points, 20).tolist()
    assert kept == thin(points * units, 20).tolist() and len(set(kept)) == 20


def test_a_front_is_spread_evenly_however_crowded_a_part_of_it_is():
    x = np.concatenate([np.linspace(0, 0.1, 400), np.linspace(0.101, 1, 200)])
    chosen = np.sort(x[spread(np.column_stack([x, 1 - x]), 11)])
    np.testing.assert_allclose(chosen, np.linspace(0, 1, 11), atol=0.05)


def test_swaps_bring_a_thinned_front_nearer_to_the_whole():
    points, whole = on_a_sphere(600, 5, 0), on_a_sphere(3000, 5, 1)
    thinned, swapped = (igd_plus(points[f(points, 40)], whole) for f in (by_distance, spread))
    assert swapped < 0.98 * thinned


def test_an_archive_keeps_the_first_of_equal_points_and_stays_within_its_size():
    archive = Archive((), 10)
    assert archive.add(solutions([(1, 1), (1, 1), (2, 2)])) == [0]
    assert archive.add(solutions([(3, 3), (1, 1), (0, 5)])) == [2]
    archive.add(solutions([(-n, n + 9) for n in range(1, 50)]))
    assert len(archive.solutions) == 10


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ([(0, 1000), (0.1, 200), (0.4, 150), (0.3, 190), (1, 0)], 1),
        ([(0, 1), (0.4, 0.92), (0.7, 0.72), (0.92, 0.4), (1, 0)], 2),  # no bulge: the most even
        ([(5, 5)], 0),
    ],
)
def test_the_knee(points, expected):
    assert knee(np.array(points, float)) == expected


def test_igd_plus_counts_only_what_is_behind_on_the_targets_scale():
    assert igd_plus(np.array([[-5.0, 100.0]]), np.array([[0.0, 100.0], [1.0, 0.0]])) == 0.5


def test_of_two_twins_one_stays():
    x = np.repeat(np.linspace(0, 1, 20), 2) + np.tile([0, 1e-6], 20)
    assert len(set(by_hypervolume(np.column_stack([x, 1 - x]), 20) // 2)) == 20
