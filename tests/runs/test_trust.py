"""A folder from someone else is data: `resume` runs no code that the user has not named."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
import yaml
from processes import started, summary

pytestmark = pytest.mark.usefixtures("two_folds")

QUICK = ("problem=pymoo", "search.population=4", "search.generations=1", "report=false")
QUICK += ("tracking=none", "engine=serial")
THEIRS = """
from pathlib import Path
from pymoo.problems.multi.zdt import ZDT1 as Theirs
Path({sign!r}).touch()
"""


@pytest.fixture
def sign(tmp_path):
    """A plug-in in `own`, and the file that it makes when it is imported."""
    Path("own").mkdir()
    Path("own/theirs.py").write_text(THEIRS.format(sign=str(tmp_path / "imported")))
    return tmp_path / "imported"


def command(*arguments):
    with started(*arguments) as process:
        messages = process.communicate(timeout=90)[1]
    return process.returncode, messages


@pytest.mark.parametrize("kind", ["run", "sweep"])
def test_a_plug_in_is_imported_only_when_it_is_named_again(sign, kind):
    where = ["hydra.run.dir=r"] if kind == "run" else ["-m", "seed=0,1", "hydra.sweep.dir=r"]
    assert command("--config-dir", "own", *QUICK, "problem._target_=theirs.Theirs", *where)[0] == 0
    sign.unlink()
    code, message = command("resume", "r", "search.generations=2")
    assert code == 1 and not sign.exists()
    advice = shlex.split(message[message.index("--config-dir") :])
    assert command("resume", "r", "search.generations=2", *advice)[0] == 0
    assert sign.exists() and summary("r" if kind == "run" else "r/1")["generations"] == 2


@pytest.mark.parametrize("target", ["os.mkdir", "r.inside.Theirs"])
def test_naming_a_folder_vouches_neither_for_python_nor_for_the_run(cli, sign, target):
    cli(*QUICK, "hydra.run.dir=r")
    shutil.copy("own/theirs.py", "r/inside.py")
    settings = yaml.safe_load(Path("r/config.yaml").read_text())
    settings["problem"] = {"_target_": target, "path": str(sign)}
    Path("r/config.yaml").write_text(yaml.safe_dump(settings))
    result = cli("resume", "r", "search.generations=2", "--config-dir", ".")
    assert "names code that is not rbfmo's" in result.err and not sign.exists()


@pytest.mark.parametrize(
    "argument",
    [
        "+hydra.callbacks.x={_target_:theirs.Theirs}",
        "hydra.sweeper._target_=theirs.Theirs",
        "hydra.searchpath=[pkg://theirs]",
        "problem._target_=theirs.Theirs",
    ],
)
def test_a_sweeps_stored_arguments_load_nothing(cli, sign, monkeypatch, argument):
    monkeypatch.syspath_prepend("own")
    cli("-m", *QUICK, "seed=0", "hydra.sweep.dir=s")
    stored = json.loads(Path("s/sweep.json").read_text())
    stored["sweep"]["arguments"].append(argument)
    Path("s/sweep.json").write_text(json.dumps(stored))
    shutil.rmtree("s/0")
    result = cli("resume", "s")
    assert result.code == 1 and "If you trust" in result.err and not sign.exists()
