"""Files written by earlier releases. Never regenerate them: add a folder for a new version."""

import io
import shutil
from pathlib import Path

import pandas as pd
import pytest

from surrogate import Choice, Real, Study

FIXTURES = Path(__file__).parents[1] / "fixtures" / "version_1"


@pytest.mark.parametrize("name", ["network", "rules"])
def test_a_version_1_model_predicts_as_it_did(cli, name):
    scored = cli("predict", FIXTURES / name / "model.json", FIXTURES / "table.csv").out
    expected = pd.read_csv(FIXTURES / name / "predictions.csv")["prediction"].tolist()
    assert pd.read_csv(io.StringIO(scored))["prediction"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("name", ["network", "rules"])
def test_a_version_1_run_can_be_extended(cli, name):
    shutil.copytree(FIXTURES / name, "run")
    shutil.copy(FIXTURES / "table.csv", ".")
    assert cli("resume", "run", "search.generations=4").code == 0
    history = pd.read_csv("run/history.csv")
    pd.testing.assert_frame_equal(history.head(6), pd.read_csv(FIXTURES / name / "history.csv"))
    assert history["generation"].max() == 4


def test_a_version_1_study_opens():
    shutil.copy(FIXTURES / "trials.jsonl", ".")
    study = Study({"x": Real(0, 1), "kind": Choice(["a", "b"])}, 6, path="trials.jsonl")
    assert [trial.value for trial in study.trials[:3]] == [
        t.params["x"] + len(t.params["kind"]) for t in study.trials[:3]
    ]
    assert study.trials[3].error and study.ask() == study.trials[4:]
