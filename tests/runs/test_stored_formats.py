"""Files written by earlier releases. Never regenerate them: add a folder for a new version."""

import io
import pkgutil
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
from processes import summary

from rbfmo.config import migrations
from rbfmo.config.names import NAMES
from rbfmo.evolution.checkpoint import load_checkpoint
from rbfmo.paths import CONF
from rbfmo.runs.config import load_config
from rbfmo.runs.folder import RunFolder
from surrogate import Choice, Real, Study

pytestmark = pytest.mark.usefixtures("two_folds")

FIXTURES = Path(__file__).parents[1] / "fixtures" / "version_1"
PLUGINS = ("--config-dir", Path(__file__).parents[2] / "docs/example")


@pytest.fixture
def stored():
    """A copy of every stored folder, in the working directory."""
    shutil.copytree(FIXTURES, ".", dirs_exist_ok=True)


@pytest.mark.parametrize(
    ("name", "table"),
    [("network", "table.csv"), ("rules", "table.csv"), ("interrupted", "wild.csv")],
)
def test_a_version_1_model_predicts_as_it_did_and_so_does_its_export(cli, name, table):
    path = FIXTURES / name / "model.json"
    scored = pd.read_csv(io.StringIO(cli("predict", path, FIXTURES / table).out))
    expected = pytest.approx(
        pd.read_csv(FIXTURES / name / "predictions.csv")["prediction"].tolist()
    )
    assert scored["prediction"].tolist() == expected
    exec(cli("export", path, "--to", "python").out, exported := {})
    rows = pd.read_csv(FIXTURES / table).to_dict("records")
    assert list(map(exported["predict"], rows)) == expected


@pytest.mark.parametrize("name", ["network", "rules", "interrupted", "plugin"])
def test_a_version_1_run_goes_on(cli, stored, name, monkeypatch):
    monkeypatch.delitem(sys.modules, "coins", raising=False)  # another test's copy of it
    before = pd.read_csv(f"{name}/history.csv")
    result = cli("resume", name, "search.generations=6", *PLUGINS)
    assert result.code == 0, result.err
    history = pd.read_csv(f"{name}/history.csv")
    pd.testing.assert_frame_equal(history.head(len(before)), before)
    assert (history["generation"].max(), summary(name)["status"]) == (6, "finished")
    assert "rbfmo." not in Path(name, "config.yaml").read_text()
    assert cli("resume", name, "search.generations=7", *PLUGINS).code == 0


@pytest.mark.parametrize("name", ["network", "rules"])
def test_an_old_front_is_scored_again_on_all_rows(cli, stored, name):
    problem = load_config(RunFolder(Path(name)).job().settings).experiment().problem
    assert cli("resume", name, "search.generations=3").code == 0
    state, _ = load_checkpoint(Path(name, "checkpoint.json"), problem)
    for solution in (*state.archive, *state.islands[0].members):
        assert solution.objectives == pytest.approx(problem.evaluate(solution.genome))


@pytest.mark.parametrize(("name", "jobs"), [("sweep", 3), ("tuning", 4)])
def test_a_version_1_sweep_goes_on_and_keeps_what_was_finished(cli, stored, name, jobs):
    finished = {file: file.read_bytes() for file in Path(name, "0").glob("*.*")}
    assert cli("compare", name).code == 0
    result = cli("resume", name)
    assert result.code == 0, result.err
    assert [summary(f"{name}/{job}")["status"] for job in range(jobs)] == ["finished"] * jobs
    assert {file: file.read_bytes() for file in finished} == finished
    assert "different sets" not in cli("compare", name).out


def test_old_and_new_jobs_of_one_variant_are_compared_as_one(cli, stored):
    cli("resume", "sweep")
    cli("compare", "sweep")
    assert pd.read_csv("sweep/comparison.csv")["runs"].tolist() == [3]


def test_every_name_leads_to_a_part_and_every_old_path_to_a_name():
    assert all(callable(pkgutil.resolve_name(path)) for path in NAMES.values())
    assert set(migrations._PATHS.values()) <= set(NAMES)
    shipped = [f.read_text() for f in CONF.rglob("*.yaml") if f.name != "config.yaml"]
    assert not any("_target_: rbfmo" in text for text in shipped)


def test_a_version_1_study_opens():
    shutil.copy(FIXTURES / "trials.jsonl", ".")
    study = Study({"x": Real(0, 1), "kind": Choice(["a", "b"])}, 6, path="trials.jsonl")
    assert [trial.value for trial in study.trials[:3]] == [
        t.params["x"] + len(t.params["kind"]) for t in study.trials[:3]
    ]
    assert study.trials[3].error and study.ask() == study.trials[4:]
