"""The example of docs/extending.md. CI also runs this file against the installed wheel."""

import io
import os
import runpy
import shutil
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

pytestmark = pytest.mark.usefixtures("two_folds")

EXAMPLE = Path(__file__).parents[2] / "docs" / "example"
MINE = ("--config-dir", EXAMPLE, "experiment=mine")


def test_the_example_finds_the_known_best_coins():
    rbfmo = [os.environ["RBFMO"]] if "RBFMO" in os.environ else [sys.executable, "-m", "rbfmo"]
    shutil.copytree(EXAMPLE, "own")
    subprocess.run(
        [*rbfmo, "--config-dir", "own", "experiment=mine", "hydra.run.dir=run"], check=True
    )
    front = pd.read_csv("run/front.csv", index_col="kinds")
    evaluate = runpy.run_path(str(EXAMPLE / "coins.py"))["Coins"]().evaluate
    best = [min(evaluate(coins)[0] for coins in combinations(range(2, 40), n)) for n in (1, 2)]
    assert front.loc[2:3, "coins_per_payment"].tolist() == pytest.approx(best, rel=0.02)
    assert Path("run/report.html").exists() and Path("mlflow.db").exists()
    assert (
        sum(
            len(file.read_text().splitlines())
            for file in (EXAMPLE / "coins.py", EXAMPLE / "experiment/mine.yaml")
        )
        < 80
    )


def test_it_gets_workers_and_resume(cli, run):
    short = run(*MINE)
    more = ("--config-dir", EXAMPLE, "search.generations=7", "engine=processes")
    assert cli("resume", short.path, *more).code == 0
    assert short.text("front.csv") == run(*MINE, "search.generations=7").text("front.csv")


def test_it_gets_tuning_and_compare(cli):
    quick = (
        "search.generations=1",
        "tracking=none",
        "engine=serial",
        "report=false",
        "hydra.sweep.dir=s",
    )
    assert (
        cli(
            "-m",
            *MINE,
            *quick,
            "hydra/sweeper=surrogate",
            "hydra.sweeper.budget=3",
            "operators.nudge.reach=range(1,9)",
        ).code
        == 0
    )
    assert cli("compare", "s").code == 0
    assert cli("--config-dir", "s", "--config-name", "best").code == 0


def test_its_settings_are_checked_by_their_annotations(cli):
    assert "problem.up_to: should be a valid integer" in cli(*MINE, "problem.up_to=lots").err


def test_a_topology_and_a_schedule_of_ones_own(run):
    for name, text in {
        "own_parts.py": "def one_way(count):\n    return [(0, 1)]\n"
        "class Late:\n    interval = 1\n    def due(self, "
        "history):\n        return len(history) > 4\n",
        "topology/one_way.yaml": "_target_: own_parts.one_way",
        "migration/late.yaml": "_target_: own_parts.Late",
    }.items():
        Path("own", name).parent.mkdir(parents=True, exist_ok=True)
        Path("own", name).write_text(text)
    assert (
        run(
            "--config-dir",
            "own",
            "problem=pymoo",
            "topology=one_way",
            "migration=late",
            "search.generations=6",
        ).summary["migrations"]
        == 2
    )


@pytest.mark.parametrize(
    ("old", "new"), [("fewest = [0]", "fewest = [1 / 0]"), ("\n\nclass", "\n1 / 0\nclass")]
)
def test_an_error_in_their_code_shows_their_traceback(old, new):
    shutil.copytree(EXAMPLE, "own")
    Path("own/coins.py").write_text((EXAMPLE / "coins.py").read_text().replace(old, new))
    command = [
        sys.executable,
        "-m",
        "rbfmo",
        "--config-dir",
        "own",
        "experiment=mine",
        "tracking=none",
        "engine.workers=2",
    ]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (
        result.returncode == 1
        and 'coins.py", line' in result.stderr
        and "ZeroDivisionError" in result.stderr
    )


def test_the_example_family_is_validated_chosen_saved_and_used_without_its_code(cli, run):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(10, size=(300, 3)), columns=list("abc"))
    truth = 5 * (frame["a"] > 2) - 4 * (frame["b"] > 7)
    frame.assign(y=truth + rng.normal(0, 0.3, 300)).to_csv("t.csv", index=False)
    steps = ("--config-dir", EXAMPLE, "experiment=steps", "data.path=t.csv", "data.target=y")
    result = run(
        *steps, "search.generations=50", "search.population=24", "engine=processes", "report=true"
    )
    metrics = result.summary["metrics"]
    assert metrics["parameters"] == 5 < result.front["parameters"].max()
    assert metrics["validation_rmse"] == pytest.approx(0.3, rel=0.1)
    command = [sys.executable, "-m", "rbfmo", "predict", result.path / "model.json", "t.csv"]
    scored = pd.read_csv(
        io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout)
    )
    assert scored["prediction"].tolist() == pytest.approx(truth.tolist(), abs=0.15)
    exec(cli("export", result.path / "model.json", "--to", "python").out, exported := {})
    assert exported["predict"](frame.iloc[0]) == pytest.approx(scored["prediction"][0])
    assert len((EXAMPLE / "steps.py").read_text().splitlines()) <= 60

    frame.assign(y=frame.sum(axis=1)).to_csv("t.csv", index=False)
    assert run(*steps).summary["metrics"]["validation_error"] < 1e-6  # the linear model


def test_a_problem_can_conclude_and_report_in_its_own_way(run):
    shutil.copytree(EXAMPLE, "own")
    Path("own/own_coins.py").write_text(
        "from dataclasses import replace\n"
        "from coins import Coins\n"
        "from rbfmo import Section\n"
        "class Counted(Coins):\n"
        "    def conclude(self, front, parallel):\n"
        "        points = parallel(Coins.evaluate, front.genomes)\n"
        "        return replace(super().conclude(front, parallel), score=len(points))\n"
        "    def report(self, outcome):\n"
        "        return [Section('Purses', 'In my own words')]\n"
    )
    result = run(
        "--config-dir",
        "own",
        "experiment=mine",
        "problem._target_=own_coins.Counted",
        "report=true",
    )
    assert result.summary["score"] == len(result.front)
    assert "In my own words" in result.text("report.html")
