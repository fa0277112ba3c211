import json
from dataclasses import replace
from itertools import product
from pathlib import Path

import moocore
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from rbfmo.cli.terminal import Quiet
from rbfmo.runs import launch
from rbfmo.runs.comparison.block import Block
from rbfmo.runs.comparison.charts import Charts
from rbfmo.runs.comparison.statistics import (
    NO_DIFFERENCE,
    friedman,
    holm,
    pairwise,
    two_sample_test,
)
from rbfmo.runs.comparison.variants import Result, group
from rbfmo.runs.folder import run_folders

pytestmark = pytest.mark.usefixtures("two_folds")

QUICK = ("problem=pymoo", "search.population=8", "engine=serial", "report=false")


def sweep(cli, folder, *settings):
    return cli("-m", *QUICK, "tracking=none", f"hydra.sweep.dir={folder}", *settings)


def with_seeds(folder, seeds):
    """Run each job again with further seeds. In a sweep, Hydra would take most of the time."""
    for run, seed in product(run_folders(Path(folder)), seeds):
        job = run.job()
        job = replace(job, settings=job.settings | {"seed": seed})
        launch.start(job, Path(f"{run.path}-{seed}"), Quiet(), "job")


def test_holm_on_a_worked_example():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_paired_and_unpaired_tests_on_worked_examples():
    paired = two_sample_test({n: n + 1.0 for n in range(6)}, {n: n / 2 for n in range(6)})
    assert (paired.name, paired.effect, paired.p) == ("paired", 1, pytest.approx(2 / 64))
    unpaired = two_sample_test({0: 1.0, 1: 2.0, 2: 3.0}, {3: 4.0, 4: 5.0, 5: 6.0})
    assert (unpaired.name, unpaired.effect, unpaired.p) == ("unpaired", -1, pytest.approx(2 / 20))


def test_identical_results_show_no_difference():
    same = dict.fromkeys(range(10), 1.0)
    assert pairwise({"a": same, "b": same})["verdict"].tolist() == [NO_DIFFERENCE]


def test_finds_a_planted_difference_and_attaches_it_to_the_parent(cli, mlflow_client):
    sweep(cli, "s", "search.generations=1,25", "tracking=mlflow")
    with_seeds("s", range(1, 7))
    assert "search.generations=25 beats search.generations=1" in cli("compare", "s").out
    table = pd.read_csv("s/comparison.csv")
    assert table[["variant", "runs"]].to_numpy().tolist() == [
        ["search.generations=25", 7],
        ["search.generations=1", 7],
    ]
    # Cut to the shorter runs' budget, the longer ones are the same runs.
    assert table["equal_hypervolume_median"].nunique() == 1
    parent = json.loads(Path("s/sweep.json").read_text())["sweep"]["mlflow_parent_id"]
    assert {"comparison.csv", "comparison.html"} <= {
        a.path for a in mlflow_client.list_artifacts(parent)
    }


def test_finds_none_between_two_sets_of_seeds(cli):
    sweep(cli, "both/a", "search.generations=5", "seed=0", "search.max_seconds=1000")
    sweep(cli, "both/b", "search.generations=5", "seed=8", "search.max_seconds=2000")
    with_seeds("both/a", range(1, 8))
    with_seeds("both/b", range(9, 16))
    assert "By hypervolume: no difference shown." in cli("compare", "both").out


def test_says_when_seeds_are_too_few_and_keeps_data_apart(cli):
    sweep(cli, "s", "problem.name=zdt1,zdt2,absent", "search.generations=1,9", "seed=0,1")
    out = cli("compare", "s").out
    assert "not ranked against each other" in out
    assert "too few seeds to tell; at least 6" in Path("s/comparison.html").read_text()
    tests = pd.read_csv("s/comparison_tests.csv")
    assert set(tests["problem"]) == {"zdt1", "zdt2"} and (tests["seeds"] == 2).all()
    assert Path("s/comparison.html").read_text().count("<td>failed</td>") == 4


def test_a_folder_without_runs_is_refused(cli):
    assert "holds no finished run" in cli("compare", ".").err


def test_the_island_study_has_nineteen_variants(cli, monkeypatch):
    jobs = []
    monkeypatch.setattr(launch, "start", lambda job, *_, **__: jobs.append(job) or 0.0)
    assert cli("-cn", "island_study", "seed=0", "tracking=none", "hydra/launcher=basic").code == 0
    assert len({json.dumps(job.settings) for job in jobs}) == len(jobs) == 19


def test_ties_count_and_no_p_is_below_the_least_possible():
    tied = two_sample_test({0: 1.0, 1: 1.0, 2: 1.0}, {3: 2.0, 4: 2.0, 5: 2.0})
    assert tied.p == pytest.approx(2 / 20)
    same = dict.fromkeys(range(30), 1.0)
    assert two_sample_test(same | {0: 2.0}, same).effect == pytest.approx(30 / 465)


@pytest.mark.parametrize(
    "settings",
    [
        ("problem=german_credit", "problem.costs.bad.good=1,5", "problem.max_conditions=3"),
        ("+problem.reference=[2,11],[9,99]",),
        ("problem=german_credit", "score=hypervolume", "problem.max_conditions=2,4"),
    ],
)
def test_runs_with_other_costs_or_references_are_not_ranked_together(cli, settings):
    sweep(cli, "s", *settings, "search.generations=0")
    with_seeds("s", [1])
    out = cli("compare", "s").out
    assert "not ranked against each other" in out and not Path(
        "s/comparison_tests.csv"
    ).read_text().count("paired")


def test_friedman_and_the_sign_test_on_worked_examples():
    assert friedman(np.array([[1, 2, 3]] * 4)) == pytest.approx(np.exp(-4))  # chi-squared 8, 2 df
    assert friedman(np.array([[1, 2]] * 5 + [[1.5, 1.5]])) == pytest.approx(2 / 32)
    assert friedman(np.array([[2, 2, 2]] * 3)) == 1 and friedman(np.array([[1, 2, 3]])) is None


def test_the_table_for_a_paper(cli):
    sweep(cli, "s", "problem.name=zdt1,dtlz2,osy", "search.generations=40,0")
    with_seeds("s", range(1, 6))
    out = cli("compare", "s", "--baseline", "0").out
    assert "3 / 0 / 0" in out and "over 3 problems: p = 0.25" in out
    table = pd.read_csv("s/comparison.csv").set_index(["variant", "problem"])
    longer = table.loc["search.generations=40"]
    assert set(longer["igd_plus_verdict"]) == {"better"} and set(longer["igd_plus_rank"]) == {1}
    assert longer["igd_plus_to"].tolist() == ["the true front"] * 2 + ["the best of all runs"]
    x = np.linspace(0, 1, 1000)
    fronts = [pd.read_csv(file)[["f1", "f2"]] for file in Path("s").glob("0*/front.csv")]
    expected = np.median([moocore.igd_plus(f, ref=np.c_[x, 1 - np.sqrt(x)]) for f in fronts])
    assert longer.loc["zdt1", "igd_plus_median"] == pytest.approx(expected)
    row = rf"zdt1 & \textbf{{{expected:#.4g} ({longer.loc['zdt1', 'igd_plus_iqr']:.2g}) $+$}} & "
    assert row in Path("s/comparison.tex").read_text()
    assert "dtlz2: Fronts" in Path("s/comparison.html").read_text()
    assert "no single variant is '7'" in cli("compare", "s", "--baseline", "7").err


def test_names_stay_text_in_latex(cli):
    sweep(cli, "s", r"+islands.main.offspring=3,4", "search.max_evaluations=50,60")
    Path("s/0/summary.json").write_text(
        Path("s/0/summary.json").read_text().replace("offspring=3", r"offspring=\\input{x}%&")
    )
    cli("compare", "s")
    text = Path("s/comparison.tex").read_text()
    assert r"offspring=\textbackslash{}input\{x\}\%\& search.max\_evaluations=50" in text
    assert r"\input" not in text


def test_a_variant_keeps_its_colour_whatever_its_place(cli):
    sweep(cli, "s", "search.generations=0,9")
    runs = [Result.read(folder) for folder in run_folders(Path("s"))]
    block = Block(group(runs, dict(zip(runs, "ab", strict=True))))
    colours = []
    for shown in ("ab", "ba"):
        Charts(block, "ab", shown).fronts(axes := Figure().subplots())
        colours.append({line.get_label(): line.get_color() for line in axes.lines})
    assert colours[0] == colours[1] and colours[0]["a"] != colours[0]["b"]


def test_named_algorithms_are_swept_over_a_table_and_a_single_objective(cli):
    quick = ("search.generations=1", "search.population=4", "tracking=none", "report=false")
    for folder, settings in {
        "table": ("problem=german_credit", "algorithm=nsga2,sms_emoa"),
        "mixed": ("problem=german_credit,salesman", "algorithm=nsga2"),
        "single": ("problem=pymoo", "problem.name=sphere,ackley", "algorithm=default,nsga2"),
    }.items():
        result = cli("-m", *settings, *quick, "engine=serial", f"hydra.sweep.dir=all/{folder}")
        assert result.code == 0, result.err
    assert cli("compare", "all").code == 0
    single = pd.read_csv("all/comparison.csv").query("problem == 'sphere'")
    assert single["igd_plus_median"].tolist() == pytest.approx(single["score_median"].tolist())
