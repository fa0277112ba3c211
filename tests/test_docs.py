"""The manual's `sh` and `python` blocks are run as written, with small budgets."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from rbfmo.families.network.regression import Networks

pytestmark = pytest.mark.usefixtures("two_folds")

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SMALL = [
    "search.generations=2",
    "migration.interval=1",
    "search.population=4",
    "tracking=none",
    "engine=serial",
    "report=false",
]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def shrunk(words):
    if words[0] == "resume":
        return [word.replace("=200", "=3").replace("=64", "=16") for word in words]
    if words[0] in ("predict", "explain", "score", "export", "compare"):
        return words
    if {"experiment=suspension", "algorithm=surrogate"} & set(words):
        return [*words, "search.max_evaluations=12", "tracking=none", "report=false"]
    own = {word.partition("=")[0] for word in words if "range" in word}
    small = [setting for setting in SMALL if setting.partition("=")[0] not in own]
    words = [re.sub(r"^seed=range.*", "seed=0,1", word) for word in words] + small
    text = " ".join(words)
    networks = ("concrete", "four_islands", "=regression", "=classification")
    words += ["problem.max_parameters=20"] * any(word in text for word in networks)
    words += ["hydra.sweeper.budget=2"] * ("tuning" in text or "surrogate" in text)
    words += ["seed=0", "islands=p1"] * ("island_study" in text)
    words += ["seed=0", "problem.name=zdt1"] * ("algorithm_study" in text)
    return words + ["hydra/launcher=basic"] * ("-cn" in words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_run(cli, houses, page):
    shutil.copytree(ROOT / "docs/example", "docs/example")
    for block in blocks(page, "yaml"):
        if named := re.search(r"^# (\S+\.yaml)$", block, re.MULTILINE):
            Path(named[1]).parent.mkdir(parents=True)
            Path(named[1]).write_text(block)
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *words = shlex.split(line.split("&&")[-1], comments=True)
        if program.endswith("rbfmo") and words != ["ui"]:
            result = cli(*shrunk(words or ["problem=f2"]))
            assert result.code == 0, (line, result.err)
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python")], ids=lambda page: page.name
)
def test_python_runs(houses, page, monkeypatch):
    monkeypatch.setattr(Networks, "generations", 2)
    for block in blocks(page, "python"):
        exec(block, {})


def test_the_example_on_the_page_is_the_one_that_is_tested():
    page = (ROOT / "docs/extending.md").read_text()
    for name in ("coins.py", "experiment/mine.yaml", "steps.py", "experiment/steps.yaml"):
        assert (ROOT / "docs/example" / name).read_text() in page
    experiment = (ROOT / "docs/example/experiment/suspension.yaml").read_text()
    assert experiment in (ROOT / "docs/simulators.md").read_text()
