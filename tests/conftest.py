import copy
import gc
import json
import os
import shutil
import signal
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import settings
from threadpoolctl import threadpool_limits

from rbfmo.cli.main import main
from rbfmo.evolution.engines.child import ONE_THREAD
from rbfmo.learning import folds, forms, splits
from rbfmo.memory import tune_memory
from rbfmo.runs.tracking import store

store.configure()  # before anything imports MLflow
threadpool_limits(1)
os.environ.update(ONE_THREAD)  # the commands that tests start share the cores as workers do
tune_memory()
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The files that start processes are the slowest, and should not be left to the end."""
    items.sort(
        key=lambda item: item.path.parent.name not in ("runs", "problems", "tuning", "tests")
    )
    gc.freeze()  # all that has been imported by now


@pytest.fixture(scope="session", autouse=True)
def yaml_parsed_once():
    """Hydra parses the same thirty files again for each of a thousand jobs."""
    load, known = yaml.load, {}

    def remembering(stream, Loader):
        if Loader.__name__ != "OmegaConfLoader" or not hasattr(stream, "seek"):
            return load(stream, Loader)
        if (text := stream.read()) not in known:
            stream.seek(0)
            known[text] = load(stream, Loader)
        return copy.deepcopy(known[text])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(yaml, "load", remembering)
        yield


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.setattr(os, "fsync", lambda _: None)  # no test cuts the power


@pytest.fixture
def two_folds(monkeypatch):
    """In the place of five, for tests that do not look at the quality of the validation."""
    monkeypatch.setattr(splits, "_FOLDS", 2)
    monkeypatch.setattr(folds, "_BEHIND", 0.25)
    monkeypatch.setattr(forms, "_SKETCHES", 1)


@dataclass
class Result:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capfd):
    """The real entry point, in this process. An exception that would be a traceback escapes."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["rbfmo", *map(str, arguments)])
        monkeypatch.setattr(sys, "path", list(sys.path))
        handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
        code, message = 0, ""
        try:
            main()
        except SystemExit as stop:
            code, message = (1, stop.code) if isinstance(stop.code, str) else (stop.code or 0, "")
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
        captured = capfd.readouterr()
        return Result(code, captured.out, captured.err + message)

    return call


@dataclass
class Run:
    path: Path
    out: str

    @property
    def front(self):
        return pd.read_csv(self.path / "front.csv")

    @property
    def summary(self):
        return json.loads((self.path / "summary.json").read_text())

    def text(self, name):
        return (self.path / name).read_text()


@pytest.fixture
def run(cli, tmp_path):
    """A short run that must succeed. Later settings replace the defaults."""

    def call(*settings):
        path = tmp_path / f"run{len(list(tmp_path.glob('run*')))}"
        quick = ("search.generations=2", "search.population=8", "tracking=none", "engine=serial")
        # Two generations at the usual interval would never migrate.
        own_schedule = any(str(setting).startswith("migration=") for setting in settings)
        migrating = () if own_schedule else ("migration.interval=1",)
        result = cli(*quick, *migrating, "report=false", f"hydra.run.dir={path}", *settings)
        assert result.code == 0, result.err
        return Run(path, result.out)

    return call


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    store.connect(folder)
    return folder / "mlflow.db"


@pytest.fixture
def mlflow_client(empty_store, tmp_path):
    shutil.copy(empty_store, tmp_path)
    return store.connect(tmp_path)


@pytest.fixture
def houses():
    """A table with numbers, text and gaps. Also saved as houses.csv."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({
        "area": rng.uniform(20, 200, 120).round(1),
        "age": rng.integers(0, 90, 120).astype(float),
        "district": rng.choice(["North", "South", "Côte"], 120),
    })  # fmt: skip
    bump = 80 * np.exp(-(((frame["age"] - 40) / 15) ** 2))
    price = 2 * frame["area"] + bump + 60 * (frame["district"] == "Côte") + rng.normal(0, 3, 120)
    frame["price"] = price.round(2)
    frame.loc[[3, 17], "age"] = np.nan
    frame.to_csv("houses.csv", index=False)
    return frame
