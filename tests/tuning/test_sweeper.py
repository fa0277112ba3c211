import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import OmegaConf

from surrogate import Choice, Integer, Real
from surrogate.sweeper import _parallel_jobs, dimension

pytestmark = pytest.mark.usefixtures("two_folds")

APP = """
import hydra

@hydra.main(".", "config", version_base="1.3")
def main(config):
    with open("calls", "a") as calls:
        calls.write(f"{config.x}\\n")
    if config.x > 0.9:
        raise RuntimeError("too far")
    value = (config.x - 0.3) ** 2 + abs(config.n - 4) / 10 + (config.kind != "b")
    print("value", value)
    return value

main()
"""


@pytest.mark.parametrize(
    ("sweep", "expected"),
    [
        ("interval(0,1)", Real(0, 1)),
        ("tag(log,interval(0.01,1))", Real(0.01, 1, log=True)),
        ("int(interval(1,9))", Integer(1, 9)),
        ("range(0,10,3)", Integer(0, 9, step=3)),
        ("range(0,1,0.25)", Real(0, 0.75, step=0.25)),
        ("choice(a,1)", Choice(["a", "1"])),
        ("a,b", Choice(["a", "b"])),
    ],
)
def test_hydras_own_sweep_grammar(sweep, expected):
    assert dimension(OverridesParser.create().parse_override(f"key={sweep}")) == expected


def test_any_hydra_app_is_tuned_in_parallel_resumed_and_run_with_the_best():
    Path("app.py").write_text(APP)
    Path("config.yaml").write_text("x: 0.8\nn: 1\nkind: a\n")

    def app(*arguments):
        return subprocess.run(
            [sys.executable, "app.py", *arguments], capture_output=True, text=True, check=True
        ).stdout

    sweep = (
        "-m",
        "hydra/sweeper=surrogate",
        "hydra.sweep.dir=study",
        "x=interval(0,1)",
        "n=range(1,9)",
        "kind=a,b",
    )
    app(*sweep, "hydra.sweeper.budget=14", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2")
    assert "trials failed" in app(*sweep, "hydra.sweeper.budget=26")
    assert len(Path("calls").read_text().split()) == 26
    assert float(app("--config-dir", "study", "--config-name", "best").split()[-1]) < 0.01
    assert Path("study/tuning.html").read_text().count("<img") == 4


def test_the_start_is_matched_to_a_choice_by_its_value():
    Path("app.py").write_text(APP)
    Path("config.yaml").write_text("x: 0.00001\nn: 1\nkind: a\n")
    sweep = ["-m", "hydra/sweeper=surrogate", "hydra.sweeper.budget=2", "hydra.sweep.dir=s"]
    subprocess.run([sys.executable, "app.py", *sweep, "x=1e-4,1e-5,1e-3"], check=True)
    first = json.loads(Path("s/trials.jsonl").read_text().splitlines()[1])
    assert first["role"] == "start" and Path("calls").read_text().split()[0] == "1e-05"


def test_a_batch_is_as_large_as_the_launchers_pool(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert _parallel_jobs(OmegaConf.create({"hydra": {"launcher": {"n_jobs": -1}}})) == 1


@pytest.mark.parametrize(
    ("name", "budget"), [("credit_tuning", 14), ("credit_tuning_all", 3), ("island_tuning", 3)]
)
def test_ready_sweeps_put_their_trials_and_report_under_one_parent(
    cli, mlflow_client, name, budget
):
    quick = ["search.generations=1", "search.population=4", "hydra/launcher=basic", "engine=serial"]
    quick += ["data.folds=2"] * name.startswith("credit")
    assert cli("-cn", name, *quick, f"hydra.sweeper.budget={budget}", "hydra.sweep.dir=s").code == 0
    parent = mlflow_client.get_run(
        json.loads(Path("s/sweep.json").read_text())["sweep"]["mlflow_parent_id"]
    ).info
    assert (
        len(
            mlflow_client.search_runs(
                [parent.experiment_id], f"tags.mlflow.parentRunId = '{parent.run_id}'"
            )
        )
        == budget
    )
    assert {"tuning.html", "best.yaml"} <= {
        artifact.path for artifact in mlflow_client.list_artifacts(parent.run_id)
    }
    assert (
        cli(
            "--config-dir", "s", "--config-name", "best", "hydra.run.dir=best", "tracking=none"
        ).code
        == 0
    )
    assert (
        yaml.safe_load(Path("best/config.yaml").read_text())["search"].items()
        >= yaml.safe_load(Path("s/best.yaml").read_text())["search"].items()
    )


def test_without_torch_one_line_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    result = cli("-m", "hydra/sweeper=surrogate", "operators.move_centre.reach=interval(0.1,1)")
    assert result.out == "" and "\n" not in result.err and "pip install torch" in result.err
