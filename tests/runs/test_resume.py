import errno
import json
import os
import signal
from pathlib import Path

import psutil
import pytest
from processes import gone, started, wait_for
from toys import HOUSES

pytestmark = pytest.mark.usefixtures("two_folds")

LONG = (
    "problem=pymoo",
    "search.population=10",
    "migration.interval=5",
    "tracking=none",
    "report=false",
)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_resumes_to_the_unbroken_front(cli, run, stop):
    endless = ("engine.workers=2", "search.generations=1000000", "hydra.run.dir=broken")
    with started(*LONG, *endless) as process:
        wait_for(Path("broken/checkpoint.json").exists)
        workers = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(stop)
        messages = process.communicate(timeout=60)[1]
        wait_for(lambda: all(map(gone, workers)))
    assert len(workers) >= 2
    if stop != signal.SIGKILL:
        assert "rbfmo resume broken" in messages and "Traceback" not in messages
        assert json.loads(Path("broken/summary.json").read_text())["status"] == "interrupted"
        assert Path("broken/front.csv").read_text().startswith("f1,f2,x1")
    history = json.loads(Path("broken/checkpoint.json").read_text())["history"]
    end = f"search.generations={len(history) + 12}"
    assert cli("resume", "broken", end, "engine=serial").code == 0
    assert Path("broken/front.csv").read_text() == run(*LONG, end).text("front.csv")


@pytest.mark.parametrize(
    "problem",
    [
        HOUSES,
        ("problem=german_credit",),
        ("experiment=mofa",),
        ("experiment=rules_paper", "data.folds=0"),
    ],
)
def test_an_extended_run_equals_a_longer_one(cli, run, houses, problem, monkeypatch):
    short, long = (
        run(*problem, "migration.interval=2"),
        run(*problem, "migration.interval=2", "search.generations=5"),
    )
    monkeypatch.chdir("/")
    assert cli("resume", short.path, "search.generations=5").code == 0
    for name in ("front.csv", "history.csv", "operators.csv", "model.json"):
        assert short.text(name) == long.text(name)
    assert len(list((short.path / "models").iterdir())) == len(short.front)


def test_resume_refuses_changed_data_other_settings_and_damage(cli, run, houses):
    result = run(*HOUSES)
    assert "allowed: search.generations" in cli("resume", result.path, "seed=1").err
    assert "already at generation 2" in cli("resume", result.path, "search.generations=1").err
    houses.iloc[1:].to_csv("other.csv", index=False)
    assert "data has changed" in cli("resume", result.path, "data.path=other.csv").err
    (result.path / "checkpoint.json").write_text(result.text("checkpoint.json")[:-50])
    assert "damaged" in cli("resume", result.path, "search.generations=3").err
    assert result.summary["status"] == "finished"


def test_a_new_run_never_overwrites_results(cli, run):
    result = run(*LONG, "search.generations=1")
    before = {file: file.read_bytes() for file in result.path.iterdir()}
    assert "already holds results" in cli(*LONG, f"hydra.run.dir={result.path}").err
    assert (
        "already holds results"
        in cli("-m", *LONG, "seed=1,2", f"hydra.sweep.dir={result.path}").err
    )
    assert {file: file.read_bytes() for file in result.path.iterdir()} == before


def test_a_full_disk_keeps_the_last_checkpoint_and_shows_the_front(cli, run, houses, monkeypatch):
    result = run(*HOUSES)
    real, calls = os.fsync, []

    def full(descriptor):
        calls.append(descriptor)
        if len(calls) > 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        real(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        failed = cli("resume", result.path, "search.generations=4")
    assert failed.code == 1 and "No space left" in failed.err and "<- recommended" in failed.out
    assert cli("resume", result.path).code == 0
    assert result.text("front.csv") == run(*HOUSES, "search.generations=4").text("front.csv")


def test_a_sweep_outlives_a_failing_job_and_resume_runs_only_that(cli, houses):
    quick = (
        "search.generations=1",
        "search.population=4",
        "tracking=none",
        "engine=serial",
        "report=false",
    )
    result = cli("-m", *HOUSES, "data.path=late.csv,houses.csv", *quick, "hydra.sweep.dir=sweep")
    assert (
        result.code == 1
        and "1 of 2 runs finished" in result.out
        and "cannot read late.csv" in result.err
    )
    finished = Path("sweep/1/front.csv").stat().st_mtime_ns
    houses.to_csv("late.csv", index=False)
    assert cli("resume", "sweep").code == 0
    assert Path("sweep/0/front.csv").read_text() == Path("sweep/1/front.csv").read_text()
    assert Path("sweep/1/front.csv").stat().st_mtime_ns == finished
