from functools import partial

import numpy as np
import pytest

from rbfmo.errors import UserError
from rbfmo.evolution import topology
from rbfmo.evolution.epoch import Record
from rbfmo.evolution.island import Island
from rbfmo.evolution.migration import (
    Migration,
    Never,
    OnStall,
    Periodic,
    best_members,
    random_members,
    survival,
)
from rbfmo.evolution.operators import Speciality
from rbfmo.evolution.problem import Solution


@pytest.mark.parametrize(
    ("shape", "count", "expected"),
    [
        (topology.ring, 3, [(0, 1), (1, 2), (2, 0)]),
        (topology.ring, 2, [(0, 1), (1, 0)]),
        (topology.ring, 1, []),
        (topology.full, 3, [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)]),
        (topology.star, 3, [(0, 1), (0, 2), (1, 0), (2, 0)]),
        (topology.torus, 4, [(0, 1), (0, 2), (1, 0), (1, 3), (2, 0), (2, 3), (3, 1), (3, 2)]),
        (topology.isolated, 5, []),
        (partial(topology.listed, edges=[(2, 0), (0, 1), (2, 0)]), 3, [(0, 1), (2, 0)]),
    ],
)
def test_topologies(shape, count, expected):
    assert topology.links(shape, count) == expected


def test_torus_wraps_round_a_three_by_four_grid():
    links = topology.links(topology.torus, 12)
    assert [to for source, to in links if source == 0] == [1, 3, 4, 8]
    assert len(links) == 48


def test_a_link_to_no_island_is_refused():
    with pytest.raises(UserError, match="allowed: 0 to 1"):
        topology.links(partial(topology.listed, edges=[(0, 2)]), 2)


def due_generations(schedule, volumes):
    history = [
        [Record(volume, 0.0, 0), Record(float(n), 0.0, 0)] for n, volume in enumerate(volumes)
    ]
    migration = Migration([(0, 1)], schedule, best_members, survival)
    return [n for n in range(len(history)) if migration.due(history[: n + 1])]


def test_schedules():
    volumes = [1, 2, 3, 3, 3, 4, 5, 5.001, 5.002]
    assert due_generations(Periodic(3), volumes) == [3, 6]
    assert due_generations(OnStall(2, tolerance=0.001), volumes) == [4, 8]
    assert due_generations(Never(), volumes) == []


def island(*values):
    return Island(tuple(Solution(value, (float(value),)) for value in values), {}, 0)


def test_emigrants_leave_before_any_arrive_and_must_earn_a_place():
    ring = Migration(
        topology.links(topology.ring, 3), Periodic(), partial(best_members, count=1), survival
    )
    after = ring.exchange(
        [island(1, 2), island(5, 6), island(8, 9)],
        [Speciality(name="", population=2, offspring=2)] * 3,
        np.random.default_rng(0),
    )
    assert [[member.genome for member in each.members] for each in after] == [
        [1, 2],
        [1, 5],
        [5, 8],
    ]


def test_an_arrival_that_is_already_there_is_not_doubled():
    kept = survival(island(1, 2).members, island(1).members, 2, np.random.default_rng(0))
    assert [member.genome for member in kept] == [1, 2]


def test_random_emigrants_are_distinct_and_can_be_anyone():
    rng = np.random.default_rng(0)
    draws = [
        {m.genome for m in random_members(island(1, 2, 3, 4).members, rng, count=2)}
        for _ in range(20)
    ]
    assert {len(draw) for draw in draws} == {2}
    assert set.union(*draws) == {1, 2, 3, 4}
