import shlex
import signal
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from processes import gone, started, summary, wait_for
from simulators import PROBLEM, SIMULATE, evaluations, finished, front, install

from rbfmo.errors import UserError
from rbfmo.problems.slow.simulator.command import Command

# A child, and a daemon that leaves the process group and whose parent exits.
HANG = """
def hang():
    import subprocess
    script = 'sleep 300 & echo $! >> pids; (setsid sleep 300 & echo $! >> pids); wait'
    subprocess.run(["sh", "-c", script])
"""


@pytest.fixture
def simulate(cli):
    def call(folder, *settings):
        result = cli(*SIMULATE, f"hydra.run.dir={folder}", *settings)
        assert result.code == 0, result.err
        return result

    return call


def hanging():
    return [int(pid) for file in Path().glob("*/calls/*/pids") for pid in file.read_text().split()]


def all_gone(pids):
    return all(not psutil.pid_exists(pid) or gone(psutil.Process(pid)) for pid in pids)


def test_a_run_has_the_users_names_and_signs_everywhere(simulate, cli, mlflow_client):
    install()
    out = simulate("r", "tracking=mlflow", "report=true").out
    table, best = evaluations("r"), pd.read_csv("r/front.csv")
    assert list(table) == [
        *("evaluation", "status", "thickness", "ribs", "material"),
        *("mass", "stiffness", "stress", "cells", "seconds", "finished", "message"),
    ]
    assert list(table["evaluation"]) == list(range(1, 21)) and len(set(finished())) == 20
    assert list(table["status"]) == list(np.where(table["stress"] > 50, "infeasible", "ok"))
    ok = table[table["status"] == "ok"]
    beaten = [((ok.mass < r.mass) & (ok.stiffness > r.stiffness)).any() for r in ok.itertuples()]
    assert set(best["evaluation"]) == set(ok["evaluation"][~np.array(beaten)])
    columns = list(best.columns.drop("recommended"))
    assert table.iloc[best["evaluation"] - 1][columns].reset_index(drop=True).equals(best[columns])
    assert "meshing" in Path("r/calls/0020/stdout.txt").read_text() and f"{len(ok)} ok" in out
    assert pd.read_csv("r/discoveries.csv")["stiffness"].min() > 0
    metrics = mlflow_client.get_run(summary("r")["mlflow_run_id"]).data.metrics
    stiffest = pytest.approx(ok["stiffness"].max())
    assert metrics["best_stiffness"] == stiffest == metrics["islands/main/best_stiffness"]
    page = Path("r/report.html").read_text()
    assert all(title in page for title in ("Which variables matter", "Progress", "Every result"))


def test_compare_knows_which_way_is_better(cli):
    install()
    sweep = ("-m", "algorithm=nsga2", "search.max_evaluations=24,40")
    assert cli(*SIMULATE, *sweep, "hydra.sweep.dir=s").code == 0 == cli("compare", "s").code
    table = pd.read_csv("s/comparison.csv")
    assert list(table["variant"]) == ["search.max_evaluations=40", "search.max_evaluations=24"]
    assert "-stiffness" in table["hypervolume_reference"][0]
    assert table["hypervolume_median"][1] == pytest.approx(table["equal_hypervolume_median"][1])


@pytest.mark.parametrize("algorithm", ["surrogate", "default"])
def test_a_whole_batch_runs_at_once_and_the_front_is_the_serial_one(simulate, algorithm):
    install()
    settings = (f"algorithm={algorithm}", "search.max_evaluations=32")
    simulate("serial", *settings, "engine=serial")
    # Each of the last four goes on only once all four have begun.
    last = "[f'../00{n}' for n in range(29, 33)]"
    wait = f"while number > 28 and not all(map(os.path.exists, {last})): time.sleep(0.01)"
    install(wait, timeout=20)
    simulate("parallel", *settings, "engine.workers=4")
    assert front("parallel") == front("serial")
    assert "timeout" not in set(evaluations("parallel")["status"])


def test_each_kind_of_failure_fails_only_its_point(simulate):
    behaviour = """
if number == 1: sys.exit("mesh is inverted")
if number == 2: os.kill(os.getpid(), 9)
if number == 3: hang()
if number == 4: result = "=done"
if number == 5: result["mass"] = float("nan")
if number == 6: del result["stress"]
if number == 7: import json; print(json.dumps(result)); sys.exit(3)
if number == 8: sys.stdout.buffer.write(bytes([255, 10]))
"""
    install(HANG + behaviour, timeout=3)
    simulate("r", "report=true")
    table = evaluations("r")
    assert list(table["status"][:7]) == ["failed"] * 2 + ["timeout"] + ["failed"] * 4
    words = [
        "mesh is inverted",
        "Killed",
        "timed out",
        "no whole JSON",
        "'mass'",
        "'stress'",
        "code 3",
    ]
    assert all(word in message for word, message in zip(words, table["message"], strict=False))
    assert table["mass"][7:].notna().all() and len(table) == 20
    assert len(hanging()) == 2 and all_gone(hanging())
    assert "mesh is inverted" in Path("r/report.html").read_text()


@pytest.mark.parametrize("algorithm", ["surrogate", "default"])
def test_a_broken_program_stops_the_run_which_starts_afresh_once_it_is_mended(
    simulate, cli, algorithm
):
    install("raise OSError('no licence')")
    result = cli(*SIMULATE, f"algorithm={algorithm}", "hydra.run.dir=r")
    assert result.code == 1 and "OSError: no licence" in result.err and len(evaluations("r")) == 10
    install()
    assert cli("resume", "r", "--config-dir", "own").code == 0
    simulate("unbroken", f"algorithm={algorithm}")
    assert front("r") == front("unbroken") and evaluations("r")["message"].isna().all()


@pytest.mark.parametrize(
    ("stop", "algorithm", "engine"),
    [
        (signal.SIGKILL, "surrogate", "engine.workers=4"),
        (signal.SIGINT, "default", "engine.workers=4"),
        (signal.SIGTERM, "nsga2", "engine=serial"),
    ],
)
def test_a_stopped_run_leaves_no_process_and_resumes_without_a_repeat(
    simulate, cli, stop, algorithm, engine
):
    settings = (f"algorithm={algorithm}", "search.max_evaluations=32", engine)
    install(HANG + "if number == 26: hang()")
    done = 25 if engine == "engine=serial" else 27
    with started(*SIMULATE, *settings, "hydra.run.dir=r") as process:
        wait_for(lambda: len(hanging()) == 2 and len(evaluations("r")) == done)
        descendants = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(stop)
        messages = process.communicate(timeout=60)[1]
        wait_for(lambda: all(map(gone, descendants)) and all_gone(hanging()))
    assert "Traceback" not in messages
    assert ("rbfmo resume r --config-dir" in messages) == (stop != signal.SIGKILL)
    install()
    assert cli("resume", "r", "--config-dir", "own").code == 0
    assert len(finished()) == len(set(finished())) == len(evaluations("r"))
    simulate("unbroken", *settings)
    assert front("r") == front("unbroken")


def test_a_call_that_ended_unrecorded_is_not_made_again_and_the_budget_can_be_raised(simulate, cli):
    install()
    simulate("r")
    journal = Path("r/evaluations.jsonl")
    journal.write_bytes(journal.read_bytes()[:-20])
    Path("r/evaluations.csv").write_text("saved;by;a;spreadsheet")
    Path("r/checkpoint.json").unlink()
    assert cli("resume", "r", "--config-dir", "own", "search.max_evaluations=28").code == 0
    assert len(finished()) == len(evaluations("r")) == summary("r")["evaluations"] == 28
    simulate("unbroken", "search.max_evaluations=28")
    assert front("r") == front("unbroken")


@pytest.mark.parametrize("algorithm", ["algorithm=surrogate", "algorithm=nsga2"])
def test_an_earlier_run_starts_a_search_and_none_of_its_calls_is_repeated(simulate, cli, algorithm):
    install("if number == 2: sys.exit('a, \"b\"')")
    simulate("first", "algorithm=nsga2")
    install()
    assert "Starting from 20 rows" in simulate("second", "search.start=first", algorithm).out
    assert len(set(finished())) == len(finished()) == 19 + 20
    assert len(evaluations("second")) == 40 and summary("second")["evaluations"] == 20
    assert summary("second")["hypervolume"] > summary("first")["hypervolume"]
    Path("first/evaluations.csv").unlink()
    assert cli("resume", "second", "--config-dir", "own", "search.max_evaluations=24").code == 0


@pytest.mark.parametrize("algorithm", ["surrogate", "nsga2"])
def test_the_users_own_table_starts_a_search(simulate, algorithm):
    install()
    rows = ["Panel tests", "Material;Ribs;Thickness;Mass;Stiffness;Stress;Who"]
    rows += ["Alu;2;2,5;0,5;9000000;10,5;me", "wood;1;2,5;1;1;1;me", "steel;1;12,5;1;1;1;me"]
    rows += ["steel;3;4,5;;;;me", "steel;3;3,5;0,1;99000000;60,5;me"]
    Path("mine.csv").write_text("\n".join(rows))
    out = simulate("r", "search.start=mine.csv", f"algorithm={algorithm}").out
    assert "from 2 rows" in out and "Left out 2 that have a value" in out and "1 that lack" in out
    (best,) = pd.read_csv("r/front.csv").itertuples()
    assert (best.mass, best.thickness, best.material) == (0.5, pytest.approx(2.5), "alu")


def test_a_given_row_neither_hides_a_broken_program_nor_has_an_unclear_status(simulate, cli):
    install("sys.exit('no licence')")
    table = "thickness,ribs,material,mass,stiffness,stress,status\n2,1,alu,9,99,20,{}\n"
    Path("mine.csv").write_text(table.format("diverged"))
    assert "row 2, column 'status'" in cli(*SIMULATE, "search.start=mine.csv").err
    Path("mine.csv").write_text(table.format("OK"))
    result = cli(*SIMULATE, "search.start=mine.csv", "hydra.run.dir=r")
    assert result.code == 1 and "no licence" in result.err
    install()
    assert cli("resume", "r", "--config-dir", "own").code == 0
    simulate("unbroken", "search.start=mine.csv")
    assert front("r") == front("unbroken")


def test_a_module_is_run_and_a_function_takes_arrays_and_returns_a_series(simulate):
    install(command=[sys.executable, "-m", "solver", *PROBLEM["command"][3:]])
    Path("solver").mkdir()
    Path("solver/__main__.py").write_text("""print('{"mass": 1, "stiffness": 2, "stress": 3}')""")
    simulate("module", "algorithm=nsga2", "search.max_evaluations=2")
    install(command=None, function="model.f", variables={"x": {"real": [1, 2], "size": 2}})
    Path("model.py").write_text(
        "import pandas\ndef f(x): return pandas.Series(dict(stress=1, stiffness=2, mass=sum(x**2)))"
    )
    simulate("r", "algorithm=nsga2", "search.max_evaluations=2")
    assert evaluations("r").eval("abs(mass - x1**2 - x2**2) < 1e-9 and stress == 1").all()


@pytest.mark.parametrize("signature", ["x", "thickness, ribs, material"])
def test_a_function_is_called_in_a_process_of_its_own(simulate, signature):
    install(command=None, function="model.panel")
    Path("own/model.py").write_text(f"""
import os
def panel({signature}):
    given = locals().get("x", locals())
    print("working", end="")
    if os.getcwd().endswith("0003"):
        os._exit(9)
    return given["thickness"], given["ribs"], 1
""")
    simulate("r", "algorithm=nsga2", "search.max_evaluations=8")
    table = evaluations("r").set_index("evaluation")
    assert table["message"][3] == "exit code 9: working"
    assert table.drop(3).eval("mass == thickness and stiffness == ribs").all()


def test_resume_runs_only_a_program_that_is_named_again(simulate, cli, monkeypatch):
    install()
    simulate("r", "algorithm=nsga2", "search.max_evaluations=8")
    longer = ("resume", Path("r").absolute(), "search.max_evaluations=12")
    assert "--config-dir" in cli(*longer).err
    config = Path("r/config.yaml")
    config.write_text(config.read_text().replace("- -S", "- -I"))
    for trusted in (
        (),
        ("--config-dir", "own"),
        ("--config-dir", "r"),
        ("--allow", sys.executable),
    ):
        assert "names a program" in cli(*longer, *trusted).err
    config.write_text(config.read_text().replace("- -I", "- -S"))
    allow = ("--allow", shlex.join(PROBLEM["command"]))
    home = Path.cwd()
    monkeypatch.chdir("own")
    assert "resume it there" in cli(*longer, *allow).err and len(finished()) == 8
    monkeypatch.chdir(home)
    assert cli(*longer, *allow).code == 0 and len(finished()) == 12


@pytest.mark.parametrize(
    ("changes", "settings", "message"),
    [
        ({"command": "./sim.sh {ribs}"}, (), "allowed: a list"),
        ({"command": ["./sim.sh", "{rib}"]}, (), "did you mean ribs?"),
        ({"command": ["sh", "-c", "sim {Ribs} 1"]}, (), "is it ribs?"),
        ({"command": ["./none.sh"]}, (), "cannot start"),
        ({"function": "a.b"}, (), "one of problem.command and problem.function"),
        ({"objectives": {"mass": "low"}}, (), "'min' or 'max'"),
        ({"objectives": {"ribs": "min"}}, (), "two columns called 'ribs'"),
        ({"constraints": {"stress": {"min": 2, "max": 1}}}, (), "min below max"),
        ({"constraints": {"stress": {"max": 0}}}, (), "none of 20 evaluations keeps"),
        ({}, ("search.max_evaluations=5000",), "at most 1,000 evaluations"),
        ({}, ("search.generations=5",), "search.max_evaluations"),
        ({}, ("search.population=5",), "no effect"),
        ({}, ("algorithm=default", "search.batch=1"), "each of 2 islands"),
        ({}, ("search.start=sim.py",), "sim.py"),
    ],
)
def test_mistakes_are_named(cli, changes, settings, message):
    install(**changes)
    result = cli(*SIMULATE, *settings)
    assert result.code == 1 and message in result.err


def test_a_commands_words_are_filled_and_its_paths_still_work(tmp_path):
    for name in ("steel", "case", "0", "meshes"):
        Path(name).mkdir()
    for name in ("sim.sh", "in.dat"):
        Path(name).touch()
    design = {
        "x": 1e-5,
        "kind": "steel",
        "on": True,
        "bits": np.array([1, 0]),
        "text": "$(id); {x}",
    }
    home = str(tmp_path)
    words = {
        "sim.sh": [f"{home}/sim.sh"],
        "./in.dat": [f"{home}/./in.dat"],
        "--in=in.dat": [f"--in={home}/in.dat"],
        "case": [f"{home}/case"],
        "meshes/{kind}.msh": [f"{home}/meshes/steel.msh"],
        "{folder}/in.dat": ["/call/in.dat"],
        "out.dat": ["out.dat"],
        "s/a/b/": ["s/a/b/"],
        0: ["0"],
        "{kind}": ["steel"],
        "{x},{on}": ["1e-05,true"],
        "{bits}": ["1", "0"],
        "-b={bits}": ["-b=1,0"],
        "{text}": ["$(id); {x}"],
        "{print $1}": ["{print $1}"],
    }
    filled = Command([*words, {"x": None}], design, tmp_path).filled(design, Path("/call"))
    assert filled == [*(word for some in words.values() for word in some), "1e-05"]
    with pytest.raises(UserError, match="in quotes"):
        Command(["sim.sh", ["x"]], design, tmp_path)
