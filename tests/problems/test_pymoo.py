from pathlib import Path

import moocore
import numpy as np
import pandas as pd
import pytest
from pymoo.problems import get_problem
from pymoo.problems.many.dtlz import DTLZ7, ScaledProblem
from pymoo.problems.multi import Kursawe
from pymoo.util.remote import Remote

from rbfmo.problems.from_pymoo import FromPymoo


def test_zdt1_approaches_its_true_front(run):
    result = run(
        "problem=pymoo",
        "+problem.n_var=5",
        "search.population=30",
        "search.generations=60",
        "report=true",
    )
    front = result.front
    assert list(front) == ["f1", "f2", "x1", "x2", "x3", "x4", "x5", "recommended"]
    np.testing.assert_allclose(
        front[["f1", "f2"]], get_problem("zdt1", n_var=5).evaluate(front.iloc[:, 2:7].to_numpy())
    )
    assert result.summary["metrics"]["igd"] < 0.02 and "IGD" in result.text("report.html")


def test_constraints_are_kept(run):
    front = run("problem=pymoo", "problem.name=tnk", "search.generations=20").front
    assert len(front) > 3
    assert (
        get_problem("tnk").evaluate(front[["x1", "x2"]].to_numpy(), return_values_of=["G"]) <= 0
    ).all()


@pytest.mark.parametrize(("name", "objectives"), [("sphere", 1), ("dtlz2", 3), ("dtlz2", 7)])
def test_any_number_of_objectives(run, name, objectives):
    settings = [f"+problem.n_obj={objectives}"] * (objectives > 1)
    front = run("problem=pymoo", f"problem.name={name}", *settings, "report=true").front
    assert sum(column.startswith("f") for column in front) == objectives


def test_the_reference_is_the_problems_whatever_the_seed_or_variant(run):
    variants = [("seed=0",), ("seed=1", "search.population=30", "search.generations=30")]
    poor, good = (run("problem=pymoo", "problem.name=zdt4", *each).summary for each in variants)
    assert poor["reference"] == good["reference"]
    assert good["metrics"]["igd"] < poor["metrics"]["igd"] and good["score"] < poor["score"]


def test_a_reference_of_ones_own_is_used(run):
    result = run("problem=pymoo", "+problem.reference=[2,11]")
    assert result.summary["reference"] == [2, 11]
    volume = moocore.hypervolume(result.front[["f1", "f2"]], ref=[2, 11])
    assert result.summary["score"] == pytest.approx(-volume)


def test_the_score_of_many_objectives_is_never_computed_exactly(run, monkeypatch):
    monkeypatch.delattr(moocore, "hypervolume")  # whose time is exponential in the objectives
    many = ("problem.name=dtlz2", "+problem.n_obj=9", "+problem.n_var=12")
    assert run("problem=pymoo", *many).summary["score"] < 0


@pytest.mark.parametrize("problem", [Kursawe(), ScaledProblem(DTLZ7(), 10)])
def test_a_true_front_is_never_downloaded(problem, monkeypatch):
    asked = []
    monkeypatch.setattr(Remote, "load", lambda *arguments, **_: asked.append(arguments))
    assert FromPymoo(problem).true_front is None and not asked


def test_a_users_own_pymoo_problem_with_specialised_islands(run):
    Path("own/islands").mkdir(parents=True)
    Path("own/own_schaffer.py").write_text(
        "from pymoo.core.problem import ElementwiseProblem\n"
        "class Schaffer(ElementwiseProblem):\n"
        "    def __init__(self):\n"
        "        super().__init__(n_var=1, n_obj=2, xl=-9, xu=9)\n"
        "    def _evaluate(self, x, out):\n"
        "        out['F'] = [x[0] ** 2, (x[0] - 2) ** 2]\n"
    )
    Path("own/islands/two.yaml").write_text("a: {crossovers: [sbx]}\nb: {mutations: [gaussian]}\n")
    gaussian = "+operators.gaussian._target_=pymoo.operators.mutation.gauss.GM"
    result = run(
        "--config-dir",
        "own",
        "problem=pymoo",
        "problem._target_=own_schaffer.Schaffer",
        "islands=two",
        gaussian,
        "search.generations=20",
    )
    assert result.front["x1"].between(-0.1, 2.1).all() and "b,gaussian" in result.text(
        "operators.csv"
    )


def test_the_files_say_who_found_each_point(run):
    result = run("problem=pymoo", "search.generations=40", "search.front_size=5", "report=true")
    found = pd.read_csv(result.path / "discoveries.csv")
    operators = pd.read_csv(result.path / "operators.csv").set_index(["island", "operator"])
    bred = found[found["operator"] != "(start)"]
    for column, points in (
        ("archived", bred),
        ("in_front", bred.merge(result.front[["f1", "f2"]])),
    ):
        counts = operators[column][operators[column] > 0]
        assert counts.to_dict() == points.value_counts(["island", "operator"]).to_dict()
    assert operators["in_front"].sum() == 5 and "Who found what" in result.text("report.html")


def test_a_budget_can_be_raised_on_resume_but_not_lowered(run, cli):
    result = run("problem=pymoo", "search.generations=null", "search.max_evaluations=200")
    assert "200 already" in cli("resume", str(result.path), "search.max_evaluations=150").err
    cli("resume", str(result.path), "search.max_evaluations=333")
    assert result.summary["evaluations"] == 333
