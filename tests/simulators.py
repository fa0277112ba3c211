"""A small outside program, and the config that runs it."""

import sys
from pathlib import Path

import pandas as pd
import yaml

# It logs each call beside itself. `behaviour.py` is run before it prints. It imports little,
# since the tests make a thousand calls.
PROGRAM = """
import os, sys, time
import neighbour
home = os.path.dirname(__file__)
thickness, ribs, material = float(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
number = int(os.path.basename(os.getcwd()))
density, modulus = {"steel": (7.8, 210), "alu": (2.7, 70)}[material]
result = {"mass": density * (thickness + 0.4 * ribs), "stress": 900 / thickness**2 / (1 + ribs)}
result |= {"stiffness": modulus * thickness**3 * (1 + ribs), "cells": 7, "solver": "direct"}
exec(open(os.path.join(home, "behaviour.py")).read())
print("meshing...")
print(repr(result).replace("'", '"').replace("nan", "NaN"))
with open(os.path.join(home, "finished.log"), "a") as log:
    log.write(" ".join(sys.argv[1:4]) + "\\n")
"""
PROBLEM = {
    "command": [sys.executable, "-S", "sim.py", "{thickness}", "{ribs}", "{material}"],
    "variables": {
        "thickness": {"real": [1, 10], "log": True},
        "ribs": {"integer": [0, 6]},
        "material": {"choice": ["steel", "alu"]},
    },
    "objectives": {"mass": "min", "stiffness": "max"},
    "constraints": {"stress": {"max": 50}},
}
SIMULATE = ("--config-dir", "own", "experiment=panel", "tracking=none", "report=false")


def install(behaviour="", **changes):
    Path("sim.py").write_text(PROGRAM)
    Path("neighbour.py").touch()  # the program imports it from its own folder
    Path("behaviour.py").write_text(behaviour)
    Path("own/experiment").mkdir(parents=True, exist_ok=True)
    config = {"defaults": [{"override /problem": "simulator"}], "problem": PROBLEM | changes}
    config["search"] = {"max_evaluations": 20, "batch": 4}
    text = yaml.safe_dump(config, sort_keys=False)
    Path("own/experiment/panel.yaml").write_text(f"# @package _global_\n{text}")


def evaluations(folder):
    return pd.read_csv(Path(folder, "evaluations.csv"))


def finished():
    log = Path("finished.log")
    return log.read_text().splitlines() if log.exists() else []


def front(folder):
    return Path(folder, "front.csv").read_text()
