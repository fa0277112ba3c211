"""However a job ends, its status, its exit code and its files say so."""

import os
import signal
import subprocess
from pathlib import Path

import filelock
import psutil
import pytest
from processes import gone, started, summary, wait_for

from rbfmo.runs.folder import locked

pytestmark = pytest.mark.usefixtures("two_folds")

QUICK = ("problem=pymoo", "search.population=8", "report=false")
QUITTER = """
import sys
from pymoo.problems.multi.zdt import ZDT1

class Quitter(ZDT1):
    def __init__(self, when):
        super().__init__()
        self.when = when
        if when == "made":
            sys.exit(0)

    def _evaluate(self, x, out):
        if self.when == "evaluated":
            sys.exit(0)
        super()._evaluate(x, out)
"""


@pytest.fixture
def quitter():
    Path("own").mkdir()
    Path("own/own_quitter.py").write_text(QUITTER)
    target = "problem._target_=own_quitter.Quitter"
    return ("--config-dir", "own", *QUICK, target, "search.generations=1", "tracking=none")


@pytest.mark.parametrize(
    ("launcher", "send", "stop"),
    [
        ("joblib", os.killpg, signal.SIGINT),  # Ctrl-C reaches every process of the group
        ("joblib", os.kill, signal.SIGTERM),
        ("basic", os.killpg, signal.SIGINT),
    ],
)
def test_a_stopped_sweep_saves_each_running_job(cli, mlflow_client, launcher, send, stop):
    running = ["s/0", "s/1"] if launcher == "joblib" else ["s/0"]
    sweep = ["-m", *QUICK, "seed=0,1,2", "search.generations=1000000", "hydra.sweep.dir=s"]
    sweep += [f"hydra/launcher={launcher}", *["hydra.launcher.n_jobs=2"] * (launcher == "joblib")]
    tracked = send is os.killpg
    with started(*sweep, *["tracking=none"] * (not tracked)) as process:
        wait_for(lambda: all(Path(job, "checkpoint.json").exists() for job in running))
        workers = psutil.Process(process.pid).children(recursive=True)
        send(process.pid, stop)
        messages = process.communicate(timeout=90)[1]
        wait_for(lambda: all(map(gone, workers)))
    assert process.returncode == 130
    assert "rbfmo resume s" in messages and "Traceback" not in messages
    for job in running:
        assert summary(job)["status"] == "interrupted"
        assert Path(job, "front.csv").read_text().startswith("f1,f2,x1")
    if tracked:
        experiment = mlflow_client.get_experiment_by_name("rbfmo").experiment_id
        statuses = [run.info.status for run in mlflow_client.search_runs([experiment])]
        assert statuses == ["KILLED"] * (len(running) + 1)


def test_a_plug_in_that_exits_fails_its_job_and_no_other(cli, quitter):
    sweep = ("+problem.when=made,evaluated,never", "engine=serial", "hydra.sweep.dir=s")
    result = cli("-m", *quitter, *sweep)
    assert result.code == 1 and "sys.exit(0)" in result.err
    assert [summary(f"s/{job}")["status"] for job in range(3)] == ["failed", "failed", "finished"]


def test_a_plug_in_that_exits_in_a_worker_fails_the_run(quitter):
    with started(*quitter, "+problem.when=evaluated", "engine.workers=2", "hydra.run.dir=r") as run:
        messages = run.communicate(timeout=90)[1]
    assert run.returncode == 1 and "sys.exit(0)" in messages
    assert summary("r")["status"] == "failed"


@pytest.mark.parametrize("name", ["model.json", "front.csv", "report.html"])
def test_resume_writes_a_truncated_result_again(cli, run, name):
    result = run("problem=german_credit", "report=true")
    whole = result.text(name)
    (result.path / name).write_text(whole[: len(whole) // 2].rstrip("\n"))
    assert cli("resume", result.path).code == 0
    assert result.text(name)[-200:] == whole[-200:]


def test_a_lock_is_released_before_its_file_is_deleted(tmp_path, monkeypatch):
    unlink, could_lock = Path.unlink, []

    def as_on_windows(path, **options):
        other = filelock.FileLock(path, blocking=False)
        with other:
            could_lock.append(other.is_locked)
        unlink(path, missing_ok=True)

    with locked(tmp_path):
        monkeypatch.setattr(Path, "unlink", as_on_windows)
    assert could_lock[-1] and not list(tmp_path.iterdir())


def test_a_run_whose_reader_has_left_still_saves():
    with started(
        *QUICK, "tracking=none", "search.generations=1", "hydra.run.dir=r", stdout=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert process.wait(timeout=90) == 0
    assert summary("r")["status"] == "finished"
