"""Every kind of variable, declared in either way, gives valid points and is named in the front."""

from itertools import permutations, product
from pathlib import Path

import moocore
import numpy as np
import pytest
from pymoo.core.problem import ElementwiseProblem
from pymoo.core.variable import Binary, Choice, Integer, Real
from pymoo.problems import get_problem
from pymoo.problems.single.traveling_salesman import create_random_tsp_problem
from toys import OnesAndZeros, flip, splice

from rbfmo import VariableProblem, optimize
from rbfmo.errors import UserError
from rbfmo.problems.combinatorial import Knapsack, Salesman

ALGORITHMS = ["default", "nsga2"]


class Recording(ElementwiseProblem):
    def __init__(self, **settings):
        super().__init__(n_obj=2, **settings)
        self.seen = []

    def _evaluate(self, x, out):
        self.seen.append(x)
        values = np.array([len(str(v)) for v in x.values()] if isinstance(x, dict) else x, float)
        out["F"] = [values.sum(), ((values - 3) ** 2).sum()]


class Everything(VariableProblem):
    objectives = ("cost", "loss")

    def __init__(self, **variables):
        self.seen = []
        self.variables = variables or {
            "rate": {"real": [1e-6, 1], "log": True},
            "ribs": {"integer": [-2, 6]},
            "fixed": {"real": [2, 2]},
            "painted": {"binary": True},
            "bolt": {"binary": True, "size": 3},
            "material": {"choice": ["steel", "alu", 7]},
            "step": {"permutation": ["cut", "weld", "test"]},
            "alone": {"permutation": 1},
        }

    def evaluate(self, x):
        self.seen.append(x)
        flaws = (x["material"] != "alu") + (list(x["step"]) != ["weld", "test", "cut"])
        cost = x["ribs"] + flaws + x["bolt"].sum() + abs(np.log10(x["rate"]) + 4)
        return (cost, -x["ribs"]), [0.5 - x["painted"], x["ribs"] - 4]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_mix_of_all_kinds_is_solved_with_one_call_per_point(algorithm):
    result = optimize(problem := Everything(), evaluations=4000, algorithm=algorithm, population=20)
    assert len(problem.seen) == result.evaluations == 4000
    assert all(
        1e-6 <= x["rate"] <= 1
        and type(x["ribs"]) is int
        and -2 <= x["ribs"] <= 6
        and type(x["painted"]) is bool
        and x["material"] in ("steel", "alu", 7)
        and sorted(x["step"]) == ["cut", "test", "weld"]
        for x in problem.seen
    )
    front = result.front
    assert " ".join(front) == (
        "cost loss rate ribs fixed painted bolt1 bolt2 bolt3 material step1 step2 step3 alone1 "
        "recommended"
    )
    assert front["ribs"].tolist() == [4, 3, 2, 1, 0, -1, -2] and front["painted"].all()
    np.testing.assert_allclose(front["cost"], front["ribs"], atol=0.05)
    assert set(front["material"] + front["step1"]) == {"aluweld"}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    ("settings", "kind", "values"),
    [
        ({"vtype": int, "xl": -1.5, "xu": 4}, "i", {-1, 0, 1, 2, 3, 4}),
        ({"vtype": bool}, "b", {0, 1}),
        ({"vtype": "permutation"}, "i", {0, 1, 2, 3, 4, 5}),
    ],
)
def test_vtype_is_honoured(algorithm, settings, kind, values):
    problem = Recording(n_var=6, **settings)
    front = optimize(problem, evaluations=300, algorithm=algorithm, population=10).front
    seen = np.array(problem.seen)
    assert (seen.dtype.kind, set(seen.ravel().tolist())) == (kind, values)
    assert [front[f"x{n}"].dtype.kind for n in range(1, 7)] == [kind] * 6
    assert settings["vtype"] != "permutation" or (np.sort(seen) == range(6)).all()


def test_vars_are_honoured():
    kinds = {"a": Real(bounds=(0, 1)), "n": Integer(bounds=(1, 3)), "b": Binary()}
    problem = Recording(vars={**kinds, "c": Choice(options=["x", "yy"])})
    front = optimize(problem, evaluations=300).front
    assert list(front)[2:6] == ["a", "n", "b", "c"]
    assert {(x["n"], x["b"], x["c"]) for x in problem.seen} == set(
        product([1, 2, 3], [False, True], ["x", "yy"])
    )


def test_pymoos_own_salesman_gets_tours():
    problem = create_random_tsp_problem(7)
    shortest = min(problem.get_route_length((0, *rest)) for rest in permutations(range(1, 7)))
    assert optimize(problem, evaluations=2000).front["f1"].item() == pytest.approx(shortest)


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (Recording(n_var=2, xl=0), "problem.xu: is missing"),
        (Recording(n_var=2, xl=np.zeros(3), xu=1), r"problem.xl: is of shape \(3,\)"),
        (Recording(n_var=2, xl=np.array([0, 5]), xu=1), "problem.x2: its bounds are swapped"),
        (Recording(n_var=2, xl=0, xu=np.array([1, np.inf])), "problem.x2: needs two finite"),
        (Recording(n_var=1, xl=0.2, xu=0.8, vtype=int), "problem.x1: no whole number"),
        (Recording(n_var=1, xl=0, xu=1, vtype=object), "problem.vtype"),
        (Recording(xl=0, xu=1), "needs n_var"),
        (Recording(vars={"a": Real()}), "problem.vars.a: needs two finite"),
        (Recording(vars={"a": Integer(bounds=(3, 1))}), "problem.vars.a: its bounds are swapped"),
        (Recording(vars={"a": Choice()}), "problem.vars.a: allowed"),
        (Everything(a={"real": [0, 1], "log": True}), "variables.a.log"),
        (Everything(a={"real": [0, 1], "integer": [0, 1]}), "variables.a: needs exactly one"),
        (Everything(a={"integer": [0.5, 2]}), "variables.a.integer"),
        (Everything(a={"rael": [0, 1]}), "did you mean real"),
        (Everything(a={"choice": []}), "variables.a.choice"),
        (Everything(cost={"real": [0, 1]}), "two columns called 'cost'"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name_before_any_evaluation(problem, message):
    with pytest.raises(UserError, match=message):
        optimize(problem)
    assert not problem.seen


def test_a_small_knapsack_from_config_has_its_exact_front(run):
    front = run("problem=knapsack", "problem.items=12", "search.generations=150").front
    problem, every = Knapsack(12), np.array(list(product([False, True], repeat=12)))
    fitting = every[every @ problem.weights <= problem.capacity]
    exact = moocore.filter_dominated(~fitting @ problem.profits.T)
    assert sorted(front.iloc[:, :2].to_numpy().tolist()) == sorted(exact.tolist())
    assert (front.filter(like="item").to_numpy() @ problem.weights <= problem.capacity).all()


def test_a_small_salesman_from_config_has_its_exact_front(run):
    small = ("problem.cities=6", "search.population=20", "search.generations=60")
    front = run("problem=salesman", *small).front
    assert (np.sort(front.filter(like="stop")) == range(6)).all()
    tours = [Salesman(6).evaluate({"stop": [0, *rest]}) for rest in permutations(range(1, 6))]
    exact = moocore.filter_dominated(np.round(tours, 9))
    assert set(map(tuple, front.iloc[:, :2].round(9).to_numpy())) == set(map(tuple, exact))


def test_a_pymoo_problem_becomes_a_permutation_from_config(run):
    front = run("problem=pymoo", "+problem.n_var=5", "+problem.vtype=permutation").front
    assert (np.sort(front.filter(like="x")) == range(5)).all()


def test_an_operator_that_does_not_suit_the_kind_still_gives_valid_points(run):
    unsuited = ("islands.main.crossovers=[sbx]", "islands.main.mutations=[polynomial]")
    front = run("problem=salesman", "search.generations=9", *unsuited).front
    assert (np.sort(front.filter(like="stop")) == range(30)).all()


def test_optimize_equals_the_command_and_writes_nothing(run):
    result = optimize(get_problem("zdt1"), evaluations=3000, seed=4, front_size=7, n_jobs=2)
    assert not list(Path().iterdir())
    defaults = ("search.generations=null", "search.population=null", "migration.interval=2")
    budget = ("search.max_evaluations=3000", "search.front_size=7", "seed=4")
    command = run("problem=pymoo", *defaults, *budget)
    assert command.text("front.csv") == result.front.to_csv(index=False)
    assert len(result.front) == 7 and result.front["recommended"].sum() == 1
    assert result.evaluations == command.summary["evaluations"] == 3000


def test_the_default_comes_near_a_known_front_of_five_objectives():
    front = optimize(get_problem("dtlz1", n_var=9, n_obj=5), evaluations=20_000).front
    assert len(front) == 100 and front.iloc[:, :5].sum(axis=1).median() < 0.52  # 0.5 on the front


def test_optimize_takes_operators_for_other_genomes_and_says_when_it_has_none():
    result = optimize(OnesAndZeros(12), evaluations=4000, mutations=[flip], crossovers=[splice])
    assert set(result.genomes) == {(1,) * n + (0,) * (12 - n) for n in range(13)}
    with pytest.warns(UserWarning, match="random search"):
        assert optimize(OnesAndZeros(30), evaluations=200).evaluations == 200


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"evaluations": 0}, "^evaluations: "),
        ({"front_size": -1}, "^front_size: "),
        ({"algorithm": "nsga"}, "did you mean nsga"),
        ({"algorithm": "sms_emoa"}, "needs at least 2 objectives"),
    ],
)
def test_optimize_names_its_own_arguments(settings, message):
    with pytest.raises(UserError, match=message):
        optimize(get_problem("sphere"), **settings)


class Returning(VariableProblem):
    def __init__(self, objectives, answer, violation=0):
        super().__init__({"x": {"integer": [0, 3]}})
        self.objectives, self._answer, self._violation = objectives, answer, violation

    def evaluate(self, design):
        return self._answer(design["x"])

    def violation(self, design):
        return self._violation


@pytest.mark.parametrize(
    ("objectives", "answer", "expected"),
    [
        (["a"], lambda x: x, [0]),
        (["a"], lambda x: (x, [2 - x]), [2]),
        (["a"], lambda x: ([x], 2 - x), [2]),
        (["a", "b"], lambda x: np.array([x, -x]) if x != 2 else np.nan, [3, 1, 0]),
        (["a", "b"], lambda x: {"b": -x, "a": x}, [3, 2, 1, 0]),
        (["a", "b"], lambda x: ({"b": -x, "a": x}, np.array([x - 2, 1 - x])), [2, 1]),
        (["a", "b"], lambda x: ((x, -x), [np.nan if x else 0]), [0]),
    ],
)
def test_what_evaluate_may_return(objectives, answer, expected):
    front = optimize(Returning(objectives, answer, violation=-1), evaluations=100).front
    assert front["x"].tolist() == front["a"].tolist() == expected


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda x: None, "returned None; allowed: a number for each of a, b"),
        (lambda x: {0: x, 1: x}, "allowed: a number for each"),
        (lambda x: (x, x, [x]), "allowed: a number for each"),
        (lambda x: ((x, x), None), "allowed: a number for each"),
        (lambda x: x, "names 2 objectives, but `evaluate` returned 1"),
        (lambda x: (np.nan, x), "every evaluation failed"),
        (lambda x: ((x, x), [1]), "nothing that keeps the constraints"),
    ],
)
def test_what_evaluate_must_not_return(answer, message):
    with pytest.raises(UserError, match=message):
        optimize(Returning(["a", "b"], answer), evaluations=100)


def test_without_a_seed_calls_differ():
    first, second = (optimize(Salesman(), evaluations=50, seed=None).genomes for _ in range(2))
    assert first != second
