import io
import operator
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rbfmo import RuleClassifier, load_model
from rbfmo.data.dataset import Rows
from rbfmo.data.source import DataSource
from rbfmo.data.table import Table
from rbfmo.data.target import read_target
from rbfmo.families.conditions import Condition
from rbfmo.families.rules import operators
from rbfmo.families.rules.family import RuleLists
from rbfmo.families.rules.rule import conjunction

pytestmark = pytest.mark.usefixtures("two_folds")

GRADES = ["lo", "mid", "hi"]
seeds = st.integers(0, 10_000)


@cache
def frame():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({
        "size": rng.normal(size=150).round(2),
        "colour": rng.choice(["red", "green", "blue", "grey", None], 150),
        "grade": pd.Categorical(rng.choice([*GRADES, None], 150), GRADES, ordered=True),
        "kind": rng.choice(list("abc"), 150),
    })  # fmt: skip
    table.loc[::11, "size"] = np.nan
    return table


@cache
def problem():
    table, target, values = read_target(Table(frame()), "kind", "classification")
    dataset = DataSource(target="kind").encode(table, target, Rows(np.empty((150, 0)), values))
    costs = {"a": {"b": 3, "a": -1}, "c": {"a": 0.5}}
    return RuleLists(schema=dataset.schema, rows=dataset.train, costs=costs)


def random_rules(rng):
    def condition():
        column = int(rng.integers(3))
        if column == 1:
            return Condition(
                1, "in", tuple(sorted(rng.choice(4, rng.integers(1, 4), replace=False).tolist()))
            )
        return problem().training.splitter.random(column, rng)

    return tuple(
        conjunction(condition() for _ in range(rng.integers(1, 4))) for _ in range(rng.integers(5))
    )


def meets(row, condition):
    cell = row[condition.column]
    if np.isnan(cell):
        return False
    if condition.test == "in":
        return cell in condition.value
    return cell <= condition.value if condition.test == "<=" else cell > condition.value


@given(seeds)
def test_bit_sets_agree_with_a_plain_loop(seed):
    rules, rows = random_rules(np.random.default_rng(seed)), problem().rows
    counts, costs = np.zeros((len(rules) + 1, 3)), problem().task.cost_matrix
    for row, truth in zip(rows.inputs, rows.target, strict=True):
        place = next(
            (n for n, rule in enumerate(rules) if all(meets(row, c) for c in rule)), len(rules)
        )
        counts[place, int(truth)] += 1
    prior = (counts.sum(axis=0) + 0.5) / (len(rows) + 1.5)
    labels = ((counts + 2 * prior) @ costs).argmin(axis=1)
    assert problem().training.bits.cost(rules) == pytest.approx(
        (counts * costs.T[labels]).sum() / len(rows)
    )


def read_as_a_person(text, row):
    """Apply printed rules to a row of the original table."""
    order = GRADES.index
    for line in text.splitlines():
        premise, label = re.fullmatch(r"\d+\. (?:if )?(.*): (\w+)", line).groups()
        truths = []
        for name, test, value in (
            part.split(" ", 2) for part in premise.split(" and ") if part != "otherwise"
        ):
            if pd.isna(row[name]):
                truths.append(False)
            elif test in ("=", "in"):
                truths.append(row[name] in value.strip("{}").split(", "))
            else:
                number = order if name == "grade" else float
                truths.append(
                    {"<=": operator.le, ">": operator.gt, ">=": operator.ge}[test](
                        number(row[name]), number(value)
                    )
                )
        if all(truths):
            return label
    raise AssertionError("no rule applies")


@given(seeds)
def test_printed_rules_decide_as_the_model_does_and_hold_nothing_idle(seed):
    model = problem().model(random_rules(np.random.default_rng(seed)))
    assert [
        read_as_a_person(str(model), row) for row in frame().to_dict("records")
    ] == model.predict(frame()).tolist()
    rules, bits = tuple(rule.conditions for rule in model.rules[:-1]), problem().training.bits
    for place, rule in enumerate(rules):
        assert len({condition[:2] for condition in rule}) == len(rule)
        for dropped in rule:
            rest = tuple(c for c in rule if c != dropped)
            assert bits.cost(
                (*rules[:place], *([rest] if rest else []), *rules[place + 1 :])
            ) > bits.cost(rules)


@pytest.mark.parametrize(
    "name",
    [
        "add_rule",
        "drop_rule",
        "move_rule",
        "hoist_condition",
        "add_condition",
        "drop_condition",
        "replace_condition",
        "tune_threshold",
    ],
)
@given(seed=seeds)
def test_mutations_are_repeatable_and_valid(name, seed):
    rules = random_rules(np.random.default_rng(seed))
    first, second = (
        getattr(operators, name)(rules, problem(), np.random.default_rng(seed)) for _ in range(2)
    )
    child = operators.tidy(first, problem(), None)
    assert first == second and all(child) and all(problem().training.bits.decided(child)[:-1])
    assert problem().decode(problem().encode(child)) == child


def test_a_planted_rule_set_is_recovered_through_label_noise():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(0, 100, (3000, 6)), columns=list("abcdef")).assign(
        kind=rng.choice(list("pqrs"), 3000)
    )
    truth = ((X["a"] > 60) & X["kind"].isin(["p", "q"])) | ((X["b"] <= 30) & (X["c"] > 50))
    model = RuleClassifier(random_state=0, generations=50).fit(X, truth ^ (rng.random(3000) < 0.05))
    assert model.model_.conditions == 4 and "a > 60 and kind in {p, q}" in model.model_.premises()
    assert (model.predict(X) == truth).all()


def test_german_credit_has_the_corrected_labels_and_its_costs(cli, run):
    result = run("problem=german_credit", "search.generations=20", "report=true")
    assert (
        "checking_account = 200_DM_plus_or_salary and other_installment_plans = none"
        in result.text("report.html")
    )
    assert result.summary["metrics"]["constant_error"] == 0.7
    assert result.summary["metrics"]["train_error"] == 0.532
    assert (
        "Decisions on the held-out rows" in result.text("report.html")
        and "held-out hits" in result.out
    )
    applicants = {
        "checking_account": ["200_dm_plus_or_salary", "none", ""],
        "other_installment_plans": "none",
    }
    pd.DataFrame(applicants).to_csv("new.csv", index=False)
    scored = pd.read_csv(io.StringIO(cli("predict", result.path / "model.json", "new.csv").out))
    assert scored["prediction"].tolist() == ["good", "bad", "bad"]
    assert scored["rule"].tolist() == [1, 2, 2]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["data.target=one"], "only one class"),
        (["data.target=price"], "is a continuous number"),
        (
            ["data.target=district", "problem.costs={Nord:{South:2}}"],
            "no class 'Nord'; allowed: 'Côte', 'North', 'South'",
        ),
        (["data.target=district", "problem.costs={North:5}"], "problem.costs"),
    ],
)
def test_unsuitable_targets_and_costs_are_refused(cli, houses, settings, message):
    houses.assign(one="same").to_csv("houses.csv", index=False)
    assert message in cli("problem=rules", "data.path=houses.csv", *settings).err


def test_costs_move_the_answer(run, houses):
    common = ("problem=rules", "data.path=houses.csv", "data.target=district", "data.ignore=price")
    model = load_model(run(*common, "problem.costs={north:{north:-99}}").path / "model.json")
    assert set(model.predict(houses)) == {"North"}


@pytest.mark.parametrize(("rows", "cost"), [(40, 10), (200, 100), (1000, 500)])
def test_a_perfect_rule_is_recommended_however_lopsided_the_costs(rows, cost):
    X = pd.DataFrame({"a": np.arange(rows)})
    y = np.where(X["a"] > 0.75 * rows, "bad", "good")
    fitted = RuleClassifier(costs={"bad": {"good": cost}}, generations=3, random_state=0).fit(X, y)
    assert fitted.model_.conditions == 1 and fitted.score(X, y) > 0.99
