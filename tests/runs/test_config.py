import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from rbfmo.paths import CONF
from rbfmo.runs.config import load_config

pytestmark = pytest.mark.usefixtures("two_folds")

# Options that belong to another problem than the default one.
NEEDS = {
    "engine=ray": ["engine.address=127.0.0.1:6379"],
    "problem=custom": [
        "problem._target_=toys.OnesAndZeros",
        "+operators.flip._target_=toys.flip",
        "+islands.one.mutations=[flip]",
    ],
    "islands=rule_lists": ["problem=rules"],
    "islands=rule_systems": ["experiment=rules_paper"],
    "islands=scorecards": ["problem=scorecard"],
    "islands=vectors": ["problem=pymoo"],
    "problem=variables": ["problem._target_=problem/salesman"],
    "problem=simulator": [
        "problem.function=a.b",
        "problem.variables={x:{binary:true}}",
        "problem.objectives={y:min}",
    ],
    "topology=edges": ["topology.edges=[[0,1]]"],
}
OPTIONS = [
    f"{f.parent.name}={f.stem}"
    for f in sorted(CONF.glob("*/*.yaml"))
    if f.parent.name != "operators"
]


@pytest.mark.parametrize("option", OPTIONS)
def test_every_option_builds(cli, option):
    result = cli("--cfg", "job", "--resolve", option, *NEEDS.get(option, []))
    assert load_config(yaml.safe_load(result.out)).islands


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ("search.popul=3", ["search.popul", "did you mean population", "generations"]),
        ("+search.popul=3", ["search.popul", "allowed: population"]),
        ("+experimnt=mofa", ["experimnt", "allowed"]),
        ("search.population=abc", ["search.population", "integer", "'abc'"]),
        ("search.population=1", ["search.population", "greater than or equal to 2"]),
        ("search.mutation_probability=2", ["search.mutation_probability", "1"]),
        ("seed=-1", ["seed", "0"]),
        ("topology=rign", ["topology", "ring", "torus"]),
        ("topology=edges", ["topology.edges"]),
        ("topology=edges topology.edges=[[0,5]]", ["topology", "0 to 1"]),
        ("migration.interval=0", ["migration.interval", "greater than 0"]),
        ("engine.workers=0", ["engine.workers"]),
        ("problem.size=big", ["problem.size", "'parameters' or 'units'"]),
        ("problem._target_=nowhere.Thing", ["problem._target_", "nowhere"]),
        ("problem._target_=toys.Ones", ["problem._target_", "OnesAndZeros"]),
        ("problem._target_=problem/f3", ["problem._target_", "did you mean problem/f2"]),
        ("operators.move_centre.reach=-1", ["operators.move_centre.reach", "greater than 0"]),
        ("islands.structure.mutations=[grow]", ["islands.structure", "'grow'", "grow_unit"]),
        ("islands.structure.mutations=[greedy]", ["islands.structure.mutations", "greedy"]),
        ("data.path=x.csv", ["data.path", "problem=regression"]),
        ("problem=regression", ["data.path"]),
        ("problem=regression data.path=absent.csv data.target=y", ["absent.csv", "No such file"]),
        (
            "problem=concrete data.target=strenght_mpa",
            ["data.target", "did you mean 'strength_mpa'"],
        ),
        ("problem=concrete data.folds=1", ["data.folds", "2"]),
        ("seed=1,2", ["seed=1,2", "--multirun"]),
        ("predcit", ["predcit", "--help"]),
        ("-m search.population=10,-5", ["search.population", "-5"]),
        ("-m +sed=1,2", ["sed", "did you mean seed"]),
        ("data=c.csv", ["data.path"]),
        ("+islands.parametres.copies=3", ["islands.parametres", "did you mean parameters"]),
        ("-m migration=periodic,none migration.interval=1,2", ["the chosen migration has no"]),
        ("-cn absent", ["absent"]),
        ("problem=pymoo +problem.n_objs=5", ["problem.n_objs", "did you mean n_obj"]),
        ("problem=pymoo search.mutation_probability=0.1", ["no effect", "islands.main."]),
        ("-m problem=pymoo search.crossover_probability=0.1,0.5", ["no effect"]),
        ("-m problem=pymoo algorithm=nsga2 migration.interval=1,2", ["only one island"]),
        ("problem=pymoo islands.main.algorithm=nsga", ["islands.main.algorithm", "nsga3"]),
        ("problem=pymoo algorithm=nsga2 islands.main.copies=4", ["no effect", "algorithm.island"]),
        ("problem=pymoo algorithm=nsga3 operators.sbx.eta=4", ["no island uses"]),
        ("problem=pymoo +algorithm._target_=toys.OnesAndZeros", ["a pymoo Survival"]),
        ("problem=variables problem._target_=toys.OnesAndZeros", ["needs declared variables"]),
        ("problem=salesman +problem.vtype=int", ["problem.vtype", "pymoo"]),
        ("engine=ray engine.address=me:secret@host:1", ["'...@host:1'"]),
    ],
)
def test_a_mistake_is_one_line_before_any_work(cli, mistake, words):
    result = cli(*mistake.split())
    assert result.code == 1 and result.err.startswith("error: ") and "\n" not in result.err
    assert [word for word in words if word not in result.err] == []
    assert [path for path in Path().rglob("*") if path.is_file()] == []


def own_experiment(name, text):
    Path("my confs/experiment").mkdir(parents=True)
    Path(f"my confs/experiment/{name}.yaml").write_text(text)
    return "--config-dir", "my confs", f"experiment={name}"


def test_an_experiment_from_the_users_folder(run):
    arguments = own_experiment("mine", "# @package _global_\nproblem: {max_units: 2}\n")
    assert run(*arguments).front["units"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("mofa", "# @package _global_\nseed: 1\n", "rename it"),
        ("mine", "seed: 1\n", "# @package _global_"),
        ("mine", "a: [", "mine.yaml"),
    ],
)
def test_an_experiment_that_would_be_ignored_or_is_broken_is_refused(cli, name, text, message):
    assert message in cli(*own_experiment(name, text)).err


def test_hydras_own_setting_makes_a_sweep(cli):
    quick = ("problem=pymoo", "search.generations=0", "tracking=none", "report=false")
    assert "2 of 2 runs finished" in cli(*quick, "hydra.mode=MULTIRUN", "seed=0,1").out


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "rbfmo", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "data.target=COLUMN" in result.stdout and "rbfmo.cli.help" in loaded
    assert not loaded & {"hydra", "numpy", "pandas", "mlflow", "torch", "ray", "sklearn"}


@pytest.mark.parametrize("costs", ["{'>50K':{'<=50K':5}}", "{>50K:{<=50K:5}}"])
def test_names_with_symbols_commas_and_accents_can_be_typed(run, costs):
    rows = "".join(f"{n},{n % 7},{n % 5},{'>50K' if n % 3 else '<=50K'}\n" for n in range(60))
    Path("t.csv").write_text(f'Größe,"Price, net",age,income\n{rows}', encoding="utf-8")
    table = ("problem=rules", "data.path=t.csv", "data.target=income")
    result = run(*table, f"problem.costs={costs}", "data.ignore=[Größe,'Price, net']")
    stored = yaml.safe_load((result.path / "config.yaml").read_bytes())
    assert stored["problem"]["costs"] == {">50K": {"<=50K": 5}}
    assert stored["data"]["ignore"] == ["Größe", "Price, net"]
