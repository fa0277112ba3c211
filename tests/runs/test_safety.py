import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from rbfmo import load_model
from rbfmo.errors import UserError

pytestmark = pytest.mark.usefixtures("two_folds")

FIXTURES = Path(__file__).parents[1] / "fixtures" / "version_1"
ATTACK = "=cmd|<script>[red]$x^$\x1b[2J"


def test_users_text_stays_text(cli, run):
    rows = pd.DataFrame(
        {ATTACK: ["<b>", "@sum(1)"] * 20, "n": range(-20, 20), "y": ["=1+1", "<i>"] * 20}
    )
    rows.to_csv("t.csv", index=False)
    result = run("problem=rules", "data.path=t.csv", "data.target=y", "report=true")
    page = result.text("report.html")
    assert "&lt;script&gt;" in page and not any(tag in page for tag in ("<script", "<b>", "<i>"))
    for file in (result.path / "plots").iterdir():  # each is well-formed, and has no such element
        assert not [e for e in ElementTree.parse(file).iter() if e.tag.endswith(("}script", "}b"))]
    assert "<script>[red]" in result.out and "\x1b" not in result.out
    header, first, second, *_ = cli("predict", result.path / "model.json", "t.csv").out.splitlines()
    assert (
        header.startswith("'=cmd")
        and first.startswith("<b>,-20,'=1+1,'=1+1")
        and second.startswith("'@sum")
    )


def test_a_default_run_opens_no_connection(mlflow_client):
    """Every process of the run is watched."""
    Path("sitecustomize.py").write_text(
        "import os, sys\n"
        "open('watched', 'a').write('.')\n"
        "sys.addaudithook(lambda event, _: event in ('socket.connect', 'socket.getaddrinfo') "
        "and open('connected', 'w') and os._exit(9))\n"
    )
    # No switch from the tests, and no sign of CI.
    environment = {"PATH": "", "HOME": str(Path.cwd()), "PYTHONPATH": str(Path.cwd())}
    command = [sys.executable, "-m", "rbfmo", "search.generations=1", "problem.max_units=2"]
    assert subprocess.run(command, env=environment, check=False).returncode == 0
    assert Path("watched").exists() and not Path("connected").exists()


def damaged(data):
    """Every way to drop, or to replace with nonsense, one entry of a JSON document."""
    if isinstance(data, dict | list):
        for key in list(data) if isinstance(data, dict) else range(min(2, len(data))):
            for value in (None, "x", -7, 1e300, [], *damaged(data[key])):
                copy = data.copy()
                copy[key] = value
                yield copy
            copy = data.copy()
            del copy[key]
            yield copy


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("name", "version"), [("network", 1), ("network", 2), ("rules", 2)])
def test_no_damage_to_a_model_ends_in_a_traceback(name, version):
    path = FIXTURES / name / "model.json"
    stored = json.loads(path.read_text()) if version == 1 else load_model(path).to_json()
    rows, refused = pd.read_csv(FIXTURES / "table.csv").head(3), 0
    for data in damaged(stored):
        Path("model.json").write_text(json.dumps(data))
        try:
            model = load_model("model.json")
            model.predict(rows)
            model.export("python")
        except UserError:
            refused += 1
    assert refused > 200


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"format": "rbfmo model", "format_version": 3}', "upgrade rbfmo"),
        (b'{"format": "rbfmo model", "format_v', "is damaged"),
        (b"\x80\x04\x95pickle", "is damaged"),
        (b"[" * 100_000, "is damaged"),
        (b"{}", "is not an rbfmo model"),
    ],
    ids=["newer", "cut short", "pickle", "nested", "other"],
)
def test_files_that_are_no_model_are_refused(cli, content, message):
    Path("model.json").write_bytes(content)
    assert message in cli("predict", "model.json", "rows.csv").err
