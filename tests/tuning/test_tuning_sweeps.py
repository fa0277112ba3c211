"""Only a failure of the objective spends a trial of rbfmo's own tuning sweeps."""

import json
from pathlib import Path

import pytest
from mlflow import MlflowClient
from processes import summary

from rbfmo.runs.run import Run

pytestmark = pytest.mark.usefixtures("two_folds")

TUNING = ("-m", "problem=pymoo", "search.population=4", "search.generations=1", "report=false")
TUNING += ("engine=serial", "hydra/sweeper=surrogate", "operators.sbx.eta=interval(2.0,30.0)")


def trials(folder):
    lines = map(json.loads, Path(folder, "trials.jsonl").read_text().splitlines()[1:])
    return list({line["number"]: line for line in lines}.values())


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*.json*")}


@pytest.fixture
def stopped(cli, monkeypatch):
    """A sweep in `s` that Ctrl-C reached in one of its trials."""

    def call(budget, at, *settings):
        execute = Run.execute

        def interrupted(run):
            if run._folder.path.name == str(at):
                raise KeyboardInterrupt
            return execute(run)

        with monkeypatch.context() as patch:
            patch.setattr(Run, "execute", interrupted)
            sweep = (f"hydra.sweeper.budget={budget}", "hydra.sweep.dir=s", "tracking=none")
            assert cli(*TUNING, *sweep, *settings).code == 130

    return call


@pytest.mark.parametrize("change", ["search.generations=2", "engine=nil"])
def test_a_refused_resume_changes_nothing(cli, stopped, change):
    stopped(4, 2)
    before = files("s")
    result = cli("resume", "s", change)
    assert result.code == 1 and change.partition("=")[0] in result.err
    assert files("s") == before
    assert cli("resume", "s").code == 0
    assert [trial["error"] for trial in trials("s")] == [None] * 4


def test_a_missing_table_leaves_the_trials_open(cli, houses):
    table = ("problem=regression", "data.path=houses.csv", "data.target=price")
    sweep = ("-m", *table, *TUNING[2:-1], "problem.max_units=1,2,3", "tracking=none")
    Path("houses.csv").rename("away.csv")
    result = cli(*sweep, "hydra.sweeper.budget=3", "hydra.sweep.dir=s")
    assert result.code == 1 and "stays open" in result.err
    Path("away.csv").rename("houses.csv")
    assert cli("resume", "s").code == 0
    assert [trial["error"] for trial in trials("s")] == [None] * 3


def test_a_resumed_sweep_runs_the_trials_of_an_unbroken_one(cli, stopped):
    stopped(11, 8)
    assert cli("resume", "s").code == 0
    cli(*TUNING, "hydra.sweeper.budget=11", "hydra.sweep.dir=whole", "tracking=none")
    assert trials("s") == trials("whole")
    assert Path("s/best.yaml").read_text() == Path("whole/best.yaml").read_text()


def test_an_outage_of_mlflow_loses_no_trial_and_resume_logs_them(cli, mlflow_client, monkeypatch):
    execute = Run.execute

    def down(*_, **__):
        raise ConnectionError("gone")

    with monkeypatch.context() as patch:

        def and_then_down(run):
            score = execute(run)
            patch.setattr(MlflowClient, "__init__", down)
            return score

        patch.setattr(Run, "execute", and_then_down)
        result = cli(*TUNING, "hydra.sweeper.budget=4", "hydra.sweep.dir=s")
    assert result.code == 0 and "MLflow lacks 3 of the runs" in result.err
    assert [trial["value"] for trial in trials("s")] == [
        summary(f"s/{job}")["score"] for job in range(4)
    ]
    assert cli("resume", "s").code == 0
    for job in (summary(f"s/{number}") for number in range(4)):
        logged = mlflow_client.get_run(job["mlflow_run_id"])
        assert (logged.info.status, logged.data.metrics["score"]) == ("FINISHED", job["score"])
