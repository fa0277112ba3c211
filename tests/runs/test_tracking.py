import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest
from mlflow import MlflowClient
from toys import HOUSES

from rbfmo import load_model
from rbfmo.runs.tracking import store

pytestmark = pytest.mark.usefixtures("two_folds")

TRACKED = (*HOUSES, "tracking=mlflow")


def all_runs(client):
    return client.search_runs([client.get_experiment_by_name("rbfmo").experiment_id])


def test_a_run_is_logged_and_its_model_predicts(run, houses, mlflow_client, monkeypatch):
    result = run(*TRACKED, "report=true", "topology=full")
    logged = mlflow_client.get_run(result.summary["mlflow_run_id"])
    assert logged.info.status == "FINISHED" and logged.info.run_name.startswith("houses ")
    assert (logged.data.params["search.generations"], logged.data.tags["topology"]) == ("2", "full")
    assert logged.data.metrics["score"] == result.summary["score"]
    history = pd.read_csv(result.path / "history.csv").query("island == 'structure'")
    steps = mlflow_client.get_metric_history(logged.info.run_id, "islands/structure/hypervolume")
    assert [(m.step, m.value) for m in steps] == list(
        zip(history["generation"], history["hypervolume"], strict=True)
    )
    artifacts = {artifact.path for artifact in mlflow_client.list_artifacts(logged.info.run_id)}
    assert {"front.csv", "report.html", "plots", "model"} <= artifacts
    monkeypatch.setenv("MLFLOW_TRACKING_URI", mlflow_client.tracking_uri)
    served = mlflow.pyfunc.load_model(result.summary["model_uri"])
    model = load_model(result.path / "model.json")
    for rows in (houses, houses.astype({"district": "category"}), houses.assign(district=np.nan)):
        np.testing.assert_allclose(served.predict(rows), model.predict(rows))


def command(*settings):
    """In a new process, MLflow is left to a further one."""
    quick = ["search.generations=1", "search.population=4", "report=false", "hydra.run.dir=run"]
    arguments = [sys.executable, "-m", "rbfmo", *quick, *settings]
    return subprocess.run(arguments, capture_output=True, text=True, check=False)


def test_a_single_run_is_logged_whole_by_another_process(houses, mlflow_client):
    assert command(*TRACKED).returncode == 0
    summary = json.loads(Path("run/summary.json").read_text())
    logged = mlflow_client.get_run(summary["mlflow_run_id"])
    assert summary["logged"] and logged.info.status == "FINISHED"
    assert logged.data.metrics["score"] == summary["score"]
    assert {"front.csv", "model"} <= {
        a.path for a in mlflow_client.list_artifacts(logged.info.run_id)
    }


def test_a_damaged_store_is_an_error_and_loses_no_work(cli):
    Path("mlflow.db").write_text("no database" * 100)
    result = command("problem=pymoo")
    assert result.returncode == 1 and "error: cannot use MLflow" in result.stderr
    assert "Traceback" not in result.stderr
    if Path("run").exists():  # on one core, it is refused before any work
        assert cli("resume", "run", "tracking=none").code == 0 and Path("run/front.csv").exists()


def test_parallel_jobs_on_a_new_store_are_all_logged_under_one_parent(tmp_path):
    quick = ["search.generations=1", "search.population=4", "problem.max_units=2", "report=false"]
    parallel = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2", "hydra.sweep.dir=sweep"]
    subprocess.run(
        [sys.executable, "-m", "rbfmo", "-m", "seed=range(4)", *quick, *parallel], check=True
    )
    runs = all_runs(store.connect(tmp_path))
    parent = json.loads(Path("sweep/sweep.json").read_text())["sweep"]["mlflow_parent_id"]
    assert sorted(
        r.data.params["seed"] for r in runs if r.data.tags.get("mlflow.parentRunId") == parent
    ) == list("0123")
    assert [r.info.status for r in runs] == ["FINISHED"] * 5
    assert len({r.info.run_name for r in runs}) == 5


@pytest.mark.parametrize("start", ["http://me:secret", "http://me:top secret", "me:secret"])
def test_an_unreachable_server_is_reported_before_the_search(cli, monkeypatch, start):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"{start}@127.0.0.1:{closed.getsockname()[1]}")
        result = cli("hydra.run.dir=run")
    assert result.code == 1 and "cannot use MLflow" in result.err
    assert "secret" not in result.out + result.err
    assert [path.name for path in Path().iterdir()] == []


def test_results_survive_a_failing_store_and_resume_logs_them(
    cli, run, houses, mlflow_client, monkeypatch
):
    real = MlflowClient.log_batch

    def failing(self, run_id, metrics=(), **rest):
        if metrics:
            raise ConnectionError("gone")
        real(self, run_id, **rest)

    with monkeypatch.context() as patch:
        patch.setattr(MlflowClient, "log_batch", failing)
        result = run(*TRACKED)
    assert (result.summary["status"], result.summary["logged"]) == ("finished", False)
    front = result.text("front.csv")
    assert cli("resume", result.path).code == 0
    (logged,) = all_runs(mlflow_client)
    assert (logged.info.status, logged.data.metrics["score"]) == (
        "FINISHED",
        result.summary["score"],
    )
    assert result.text("front.csv") == front


def test_an_extended_run_continues_its_mlflow_run(cli, run, houses, mlflow_client):
    result = run(*TRACKED)
    assert cli("resume", result.path, "search.generations=4").code == 0
    (logged,) = all_runs(mlflow_client)
    assert [
        m.step for m in mlflow_client.get_metric_history(logged.info.run_id, "search/evaluations")
    ] == [0, 1, 2, 3, 4]


def test_the_store_may_be_in_a_folder_with_any_name(tmp_path, empty_store):
    folder = tmp_path / "é 50%20? [x]"
    folder.mkdir()
    (folder / "mlflow.db").write_bytes(empty_store.read_bytes())
    store.experiment_id(store.connect(folder), "probe")
    assert b"probe" in (folder / "mlflow.db").read_bytes()


def test_the_ui_listens_on_loopback_only(cli, tmp_path):
    assert "run rbfmo in this folder first" in cli("ui").err
    (tmp_path / "mlflow.db").touch()
    assert "--host=127.0.0.1" in store.ui_command(tmp_path, 5000)[0]


def test_the_ui_opens_on_the_runs_of_the_last_experiment(run, mlflow_client, tmp_path):
    for name in ("rbfmo", "other"):
        run("problem=pymoo", "tracking=mlflow", f"tracking.experiment={name}")
    number = mlflow_client.get_experiment_by_name("other").experiment_id
    page = store.ui_command(tmp_path, 5000)[1]
    assert page.endswith(f"/#/experiments/{number}/runs?workflowType=machine_learning")


def test_a_moved_or_copied_working_folder_keeps_to_itself(cli, tmp_path, empty_store, monkeypatch):
    old = tmp_path / "old"
    old.mkdir()
    shutil.copy(empty_store, old)
    quick = ("problem=pymoo", "search.generations=1", "report=false", "engine=serial")
    # In a process of its own, since MLflow remembers where a run's artifacts are.
    first = [sys.executable, "-m", "rbfmo", *quick, "hydra.run.dir=first"]
    subprocess.run(first, cwd=old, check=True)
    for relocate in (shutil.copytree, shutil.move):
        new = tmp_path / relocate.__name__
        relocate(old, new)
        before = {file: file.read_bytes() for file in old.rglob("*") if file.is_file()}
        monkeypatch.chdir(new)
        assert cli(*quick, "hydra.run.dir=second").code == 0
        monkeypatch.chdir(tmp_path)
        assert cli("resume", new / "first", "search.generations=2").code == 0
        assert {file: file.read_bytes() for file in old.rglob("*") if file.is_file()} == before
        client = store.connect(new)
        for logged in (runs := all_runs(client)):
            assert logged.info.artifact_uri.startswith(new.as_uri())
            assert "front.csv" in {a.path for a in client.list_artifacts(logged.info.run_id)}
        assert len(runs) == 2


def test_any_class_name_is_logged_under_a_key_of_its_own(run, mlflow_client, monkeypatch):
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "mine")
    rows = "".join(f"{n},{('<5', '>5', 'n/')[n % 3]}\n" for n in range(60))
    Path("t.csv").write_text(f"x,y\n{rows}")
    costs = "problem.costs={<5:{n/:2},>5:{n/:3}}"
    result = run("problem=rules", "data.path=t.csv", "data.target=y", costs, "tracking=mlflow")
    logged = mlflow_client.get_run(result.summary["mlflow_run_id"])
    assert sorted(v for k, v in logged.data.params.items() if ".costs." in k) == ["2", "3"]
    assert mlflow_client.get_experiment(logged.info.experiment_id).name == "mine"


def test_a_name_starts_with_what_is_swept_and_metrics_name_the_objectives(cli, mlflow_client):
    fixed = ("problem=salesman", "search.generations=1", "engine=serial", "report=false")
    cli("-m", "seed=3,4", *fixed, "algorithm=default,nsga2", "hydra.sweep.dir=s")
    summary = json.loads(Path("s/1/summary.json").read_text())
    logged = mlflow_client.get_run(summary["mlflow_run_id"])
    assert logged.info.run_name.startswith("nsga2 seed=3 salesman ")
    best = pd.read_csv("s/1/front.csv")["length2"].min()
    for name in ("best_length2", "islands/main/best_length2"):
        assert logged.data.metrics[name] == pytest.approx(best)
