import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rbfmo.data.columns import Column
from rbfmo.data.dataset import Rows
from rbfmo.data.schema import Schema
from rbfmo.families.conditions import Condition
from rbfmo.families.rules.paper.operators import MutateSystem, random_system, swap_rules
from rbfmo.families.rules.paper.systems import RuleSystems
from rbfmo.families.rules.rule import Rule

pytestmark = pytest.mark.usefixtures("two_folds")

BAD, GOOD = 0, 1
# x is 1 to 10; rows 1, 2, 4 and 9 are bad.
ROWS = Rows(np.arange(1.0, 11)[:, None], np.array([0.0, 0, 1, 0, 1, 1, 1, 1, 0, 1]))
SCHEMA = Schema(
    (Column("x", "number"),), Column("risk", "text", categories=("bad", "good")), ("x",)
)
PROBLEM = RuleSystems(
    schema=SCHEMA, rows=ROWS, costs={"bad": {"good": 5}}, w2=2, w6=3, lambda_=0.25
)


def test_fitness_of_a_worked_example():
    system = (
        Rule((Condition(0, "<=", 5.0),), BAD),
        Rule((Condition(0, ">", 3.0), Condition(0, "<=", 9.0)), GOOD),
    )
    # Rows 4 and 5 conflict and row 10 has no rule, so only 6 to 9 are called good.
    assert PROBLEM.components(system) == pytest.approx([3 / 6, 3 / 4, 3 / 4, 3 / 6, 2 / 6, 2 / 4])
    f1, f2 = 3.25 / (1 + 1 / 3 + 1.5), 3.25 + 3 / 4 + 2 / 5
    assert PROBLEM.evaluate(system) == pytest.approx([-(0.25 * f1 + 0.75 * f2)])


@given(st.integers(0, 10_000))
def test_the_stored_list_decides_as_the_system_does(seed):
    (system,) = random_system(PROBLEM, np.random.default_rng(seed), rules_per_set=4, max_atoms=3)
    model = PROBLEM.model(system)
    for x, answer in zip(ROWS.inputs, model.predict(ROWS.inputs), strict=True):
        votes = {
            r.label for r in system if all(c.holds(x, SCHEMA.inputs[0])[0] for c in r.conditions)
        }
        assert answer == ("good" if votes == {GOOD} else "bad")


def atoms(system):
    return [atom for rule in system for atom in rule.conditions]


@pytest.mark.parametrize(
    ("name", "more_rules", "more_atoms"),
    [
        ("change_component", 0, 0),
        ("swap_atom", 0, 0),
        ("delete_rule", -1, -1),
        ("add_rule", 1, 1),
        ("add_atom", 0, 1),
    ],
)
def test_each_mutation_does_its_own_thing(name, more_rules, more_atoms):
    rng = np.random.default_rng(1)
    (system,) = random_system(PROBLEM, rng, max_atoms=1)
    off = dict.fromkeys(["change_component", "swap_atom", "delete_rule", "add_rule", "add_atom"], 0)
    assert MutateSystem(**off)(system, PROBLEM, rng) == system
    child = MutateSystem(**{**off, name: 1}, max_atoms=1)(system, PROBLEM, rng)
    assert child != system
    assert (len(child), len(atoms(child))) == (10 + more_rules, 10 + more_atoms)
    assert (sorted(atoms(child)) == sorted(atoms(system))) == (name == "swap_atom")


def test_crossover_exchanges_whole_rules():
    rng = np.random.default_rng(0)
    (first,), (second,) = random_system(PROBLEM, rng), random_system(PROBLEM, rng)
    a, b = swap_rules(first, second, PROBLEM, rng)
    assert a != first and sorted(a + b) == sorted(first + second)


def test_selection_is_elitist_and_ten_folds_give_the_score(run):
    result = run("experiment=rules_paper", "search.generations=15")
    best = pd.read_csv(result.path / "history.csv")["best_error"]
    assert best.is_monotonic_decreasing and best.iloc[-1] < best.iloc[0]
    assert len(result.summary["fold_errors"]) == 10
    assert result.summary["score"] == pytest.approx(np.mean(result.summary["fold_errors"]))
