"""`algorithm=surrogate` and `search.batch` on problems of Python's."""

import sys
from pathlib import Path

import pandas as pd
import pytest
from processes import summary
from pymoo.problems import get_problem

from rbfmo import VariableProblem, optimize
from rbfmo.errors import UserError
from rbfmo.evolution.problem import Solution

BNH = ("problem=pymoo", "problem.name=bnh", "tracking=none", "report=false")


class EveryKind(VariableProblem):
    objectives = ("seconds", "status")
    variables = {  # noqa: RUF012
        "rate": {"real": [0.01, 1], "log": True},
        "fixed": {"integer": [3, 3]},
        "bits": {"binary": True, "size": 2},
        "flag": {"choice": ["-O2", None]},
        "order": {"permutation": ["a", "b", "c"]},
    }
    calls = 0

    def evaluate(self, x):
        self.calls += 1
        assert x["fixed"] == 3 and sorted(x["order"]) == ["a", "b", "c"]
        waste = sum(x["bits"]) + (x["flag"] is None) + list(x["order"]).index("c")
        return (x["rate"] + waste, 0.01 / x["rate"] + waste), [0.05 - x["rate"]]


def test_every_kind_of_variable_is_searched_within_the_budget():
    result = optimize(problem := EveryKind(), evaluations=40, algorithm="surrogate")
    assert result.evaluations == 40 >= problem.calls and len(result.front) > 5
    assert result.front.eval("seconds == rate and rate >= 0.05").all()
    assert not list(Path().iterdir())


def test_a_run_of_every_kind_can_start_the_next(cli):
    Path("own").mkdir()
    Path("own/kinds.py").write_text(Path(__file__).read_text().replace("from processes", "#"))
    common = ("--config-dir", "own", "problem=variables", "problem._target_=kinds.EveryKind")
    common += ("algorithm=surrogate", "search.max_evaluations=12", "tracking=none")
    assert cli(*common, "hydra.run.dir=a").code == 0
    first = pd.read_csv("a/evaluations.csv")
    assert {"_status", "_seconds", "g1"} < set(first) and "'-O2" in set(first["flag"])
    assert "from 12 rows" in cli(*common, "search.start=a", "hydra.run.dir=b").out
    given = list(first.columns[1:-3])
    pd.testing.assert_frame_equal(pd.read_csv("b/evaluations.csv")[given][:12], first[given])
    first.drop(columns="g1").to_csv("lacking.csv", index=False)
    for algorithm in ("surrogate", "nsga2"):
        result = cli(
            *common,
            "search.start=lacking.csv",
            f"algorithm={algorithm}",
            f"hydra.run.dir={algorithm}",
            "seed=1",
        )
        assert result.code == 1 and "g1" in result.err
        assert "g1" in cli("resume", algorithm, "--config-dir", "own", "engine=serial").err


def test_the_surrogate_shares_the_reference_and_beats_a_genetic_search(cli):
    sweep = ("-m", "algorithm=surrogate,nsga2", "search.max_evaluations=30", "hydra.sweep.dir=s")
    assert cli(*BNH, *sweep).code == 0 == cli("compare", "s").code
    assert summary("s/0")["reference"] == summary("s/1")["reference"]
    assert pd.read_csv("s/comparison.csv")["variant"][0] == "algorithm=surrogate"


@pytest.mark.parametrize("algorithm", ["surrogate", "default"])
def test_a_batch_gives_the_same_front_on_any_workers(algorithm):
    settings = {"evaluations": 40, "algorithm": algorithm, "batch": 4}
    settings["population"] = None if algorithm == "surrogate" else 8
    one, two = (optimize(get_problem("bnh"), n_jobs=jobs, **settings) for jobs in (1, 2))
    assert one.front.equals(two.front) and one.evaluations == 40


def test_one_objective_is_minimised():
    front = optimize(get_problem("sphere", n_var=3), evaluations=30, algorithm="surrogate").front
    assert front["f1"].item() < 1e-3


def test_without_torch_one_line_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    result = cli(*BNH, "algorithm=surrogate")
    assert result.code == 1 and "pip install torch" in result.err and "\n" not in result.err.strip()


@pytest.mark.parametrize("setting", ["algorithm=surrogate", "search.batch=4"])
def test_a_problem_without_variables_is_refused(cli, setting):
    assert "needs a problem with declared variables" in cli("problem=f2", setting).err


def test_too_many_variables_are_refused():
    with pytest.raises(UserError, match="at most 200 variables"):
        optimize(get_problem("zdt1", n_var=300), algorithm="surrogate")


def test_a_series_is_read_by_its_labels():
    class Labelled(VariableProblem):
        objectives = ("a", "b")

        def evaluate(self, x):
            return pd.Series({"b": 10 - x["x"], "a": x["x"]})

    front = optimize(Labelled({"x": {"real": [0, 1]}}), evaluations=20).front
    assert front.eval("a == x").all()


def test_a_plug_ins_own_evaluate_all_shows_the_surrogate_its_violation():
    class AtOnce(VariableProblem):
        objectives, evaluate = ("a", "b"), None

        def evaluate_all(self, genomes):
            return [
                Solution(g, (g[0] + g[1], 1 - g[0] + g[1]), max(0, 0.5 - g[1])) for g in genomes
            ]

    problem = AtOnce({"x": {"real": [0, 1], "size": 2}})
    assert len(optimize(problem, evaluations=30, algorithm="surrogate").front) > 4
