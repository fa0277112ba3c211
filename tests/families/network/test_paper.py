from dataclasses import replace

import numpy as np
import pytest
from networks import f2_problem, problem_on

from rbfmo.families.network.network import Network, Unit
from rbfmo.families.network.paper import clustering
from rbfmo.families.network.paper import operators as paper

F = f2_problem()
LINE = np.linspace(-1, 1, 201)[:, None]


def spheres(*centres, radius=0.2):
    return Network(tuple(Unit.sphere(np.atleast_1d(np.array(c, float)), radius) for c in centres))


def test_crossover_1_swaps_exactly_one_unit():
    first, second = spheres(1, 2, 3), spheres(4, 5)
    a, b = paper.exchange_unit(first, second, F, np.random.default_rng(0))
    assert (len(a.units), len(b.units)) == (3, 2)
    assert len(set(a.units) & set(second.units)) == 1
    assert {*a.units, *b.units} == {*first.units, *second.units}


def test_crossover_2_adds_the_unit_of_least_local_error_and_prunes():
    x = LINE[:, 0] / LINE.std()
    bumps = (
        np.exp(-(((x + 1) / 0.2) ** 2))
        + np.exp(-((x / 0.2) ** 2))
        + np.exp(-(((x - 1) / 0.2) ** 2))
    )
    problem = problem_on(LINE, bumps, regularise=False)
    # The unit at 0.75 misses its bump, and no row activates the one at 9.
    donor, own = spheres(0.75, -1, 9), spheres(0, 1, 0.5)
    child, _ = paper.AddBestUnit()(own, donor, problem, np.random.default_rng(0))
    assert [round(unit.centre[0], 6) for unit in child.units] == [0, 1, -1]


def test_mutations_keep_the_papers_ranges():
    rng, start = np.random.default_rng(0), spheres((0, 0), radius=F.span)
    added = [paper.add_unit(start, F, rng).units[1] for _ in range(500)]
    moved = [paper.move_centre(start, F, rng).units[0] for _ in range(500)]
    resized = [paper.change_radius(start, F, rng).units[0] for _ in range(500)]

    def extent(values):
        return pytest.approx((np.min(values) / F.span, np.max(values) / F.span), abs=0.02)

    assert extent([unit.centre - F.low for unit in added]) == (0, 1)
    assert extent([unit.radius for unit in added]) == (0, 1)
    assert extent([unit.centre for unit in moved]) == (-0.5, 0.5)
    assert extent([unit.radius for unit in moved]) == (1, 1)
    assert extent([unit.radius for unit in resized]) == (0.5, 1.5)
    assert extent([unit.centre for unit in resized]) == (0, 0)


def test_deletion_spares_the_last_unit():
    rng = np.random.default_rng(0)
    assert paper.delete_unit(spheres(1), F, rng) == spheres(1)
    assert {paper.delete_unit(spheres(1, 2), F, rng) for _ in range(20)} == {spheres(1), spheres(2)}


def test_memberships_of_a_worked_example():
    shares, objective = clustering.fuzzy(np.array([[1.0], [3.0]]))
    assert [*shares.ravel(), objective] == pytest.approx([9 / 16, 1 / 16, 3 / 4])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("method", ["fcm", "icfa", "fpcfa", "pci"])
def test_no_objective_rises_between_iterations(method, seed):
    rng = np.random.default_rng(seed)
    x, y = F.rows.inputs, (F.rows.target + 1) / 3.2
    clusters = clustering.Clusters(rng.random((5, 2)), rng.random(5))
    if method == "fcm":
        clusters = replace(clusters, outputs=None)
    partition = {
        "fpcfa": clustering.fuzzy_possibilistic,
        "pci": clustering.possibilistic(clusters.costs(x, y)),
    }.get(method, clustering.fuzzy)
    objectives = []
    for _ in range(12):
        objectives.append(partition(clusters.costs(x, y))[1])
        clusters = clustering.iterate(clusters, partition, x, y)
        objectives.append(partition(clusters.costs(x, y))[1])
        clusters = clustering.migrate(clusters, partition, x, y, rng)
    assert (np.diff(objectives) <= 1e-12 * objectives[0]).all()
    assert objectives[-1] < 0.9 * objectives[0]


@pytest.mark.parametrize("method", ["fcm", "icfa", "fpcfa", "pci"])
def test_two_blobs_are_found(method):
    rng = np.random.default_rng(2)
    x = np.concatenate([rng.normal(0.2, 0.01, (50, 1)), rng.normal(0.8, 0.01, (50, 1))])
    centres = clustering.cluster(method, x, x[:, 0] + rng.normal(0, 0.05, 100), 2, rng).centres
    assert sorted(centres.ravel()) == pytest.approx([0.2, 0.8], abs=0.02)


def test_every_variant_starts_from_the_same_population(run):
    histories = [
        run(
            "experiment=mofa", f"islands={name}", "search.generations=0", "search.population=10"
        ).text("history.csv")
        for name in ("sequential_x1", "p1", "p4")
    ]
    assert len({line.split(",", 2)[2] for text in histories for line in text.splitlines()[1:]}) == 1


def test_the_paper_runs_on_a_users_table_and_counts_its_operators(run, houses):
    result = run(
        "experiment=mofa",
        "problem=regression",
        "data.path=houses.csv",
        "data.target=price",
        "islands=p1",
    )
    assert result.text("operators.csv").count("\n") == 11
    assert (result.front["parameters"] == 7 * result.front["units"] + 1).all()
