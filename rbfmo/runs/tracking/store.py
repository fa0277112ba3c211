"""Reaching MLflow: its settings, the default store, and the UI. MLflow loads only on use."""

from __future__ import annotations

import logging
import os
import re
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, urlparse
from urllib.request import url2pathname

import filelock

from rbfmo.errors import OutageError, UserError

if TYPE_CHECKING:
    from mlflow import MlflowClient

_DATABASE, _ARTIFACTS = "mlflow.db", "mlruns"
# Without it, the UI asks whether an experiment is about language models.
_KIND = "mlflow.experimentKind"
_EXPERIMENT_TAGS = {_KIND: "custom_model_development"}
_ENVIRONMENT = {
    # No contact with outside hosts.
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_DISABLE_AGENT_HINT": "1",
    # By default a dead server blocks one call for four minutes.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "5",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    # With this, the UI is 2 processes instead of 16.
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
}


def configure() -> None:
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)


def load(*, with_database: bool) -> None:
    """Import what the first call would."""
    configure()
    import_module("mlflow.store.tracking.sqlalchemy_store" if with_database else "mlflow")


def connect(directory: Path) -> MlflowClient:
    """Open `MLFLOW_TRACKING_URI`, or else the store in `directory`, which is made if needed."""
    configure()
    from mlflow import MlflowClient

    logging.getLogger("mlflow").setLevel(logging.ERROR)
    uri = os.environ.get("MLFLOW_TRACKING_URI") or _sqlite(directory / _DATABASE)
    if database := _database(uri):
        # Creation survives neither a second process nor Ctrl-C, so it is done aside, under a lock.
        with filelock.FileLock(f"{database}.lock"):
            if not database.exists():
                with tempfile.TemporaryDirectory(prefix=".mlflow-", dir=database.parent) as aside:
                    MlflowClient(_sqlite(Path(aside, _DATABASE)))
                    Path(aside, _DATABASE).replace(database)
            client = MlflowClient(uri)
            _follow_move(database)
            return client
    return MlflowClient(uri)


def home_of(folder: Path, run_id: str | None) -> Path | None:
    """The nearest folder above a run whose store has it: its working folder, even if moved."""
    for database in (parent / _DATABASE for parent in folder.parents if run_id):
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as store,
        ):
            if store.execute("SELECT 1 FROM runs WHERE run_uuid = ?", [run_id]).fetchone():
                return database.parent
    return None


def _follow_move(database: Path) -> None:
    """MLflow stores where artifacts are as absolute paths, and has no call that changes them."""
    here = database.parent / _ARTIFACTS
    ours = "experiment_id IN (SELECT experiment_id FROM experiment_tags WHERE key = :tag)"
    values = {"tag": _KIND, "any": f"file:%/{_ARTIFACTS}", "here": here.as_uri()}
    experiments = (
        "UPDATE experiments SET artifact_location = :here WHERE artifact_location <> :here"
    )
    runs = (
        "SELECT run_uuid, artifact_uri FROM runs WHERE INSTR(artifact_uri, :here || '/') <> 1 "
        f"AND artifact_uri LIKE :any || '/' || run_uuid || '/artifacts' AND {ours}"
    )
    with closing(sqlite3.connect(database, timeout=20)) as store, store:
        store.execute(f"{experiments} AND artifact_location LIKE :any AND {ours}", values)
        for run, old in store.execute(runs, values).fetchall():
            # A database that came without its artifacts still finds them where they are.
            if (here / run).exists() or not Path(url2pathname(urlparse(old).path)).exists():
                new = (here / run / "artifacts").as_uri()
                store.execute("UPDATE runs SET artifact_uri = ? WHERE run_uuid = ?", [new, run])


@contextmanager
def required() -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        raise OutageError(
            f"cannot use MLflow ({brief(error)}); check MLFLOW_TRACKING_URI or mlflow.db, "
            "or set tracking=none"
        ) from None


def brief(error: Exception) -> str:
    """One line. Libraries quote an address in many ways, so none is shown that has a password."""
    if isinstance(error, OutageError):
        return str(error)
    if re.search("(?i)@|pass|pwd|token", uri := os.environ.get("MLFLOW_TRACKING_URI", "")):
        hint = "" if "://" in uri else "; the address needs a scheme, such as http://"
        return f"{type(error).__name__}, whose text may hold a password{hint}"
    return " ".join(str(error).split())[:200]


def experiment_id(client: MlflowClient, name: str) -> str:
    from mlflow.exceptions import MlflowException

    if (experiment := client.get_experiment_by_name(name)) is None:
        database = _database(client.tracking_uri)
        location = (database.parent / _ARTIFACTS).as_uri() if database else None
        try:
            return str(client.create_experiment(name, location, _EXPERIMENT_TAGS))
        except MlflowException:
            if (experiment := client.get_experiment_by_name(name)) is None:
                raise  # otherwise a parallel job was quicker
    if experiment.lifecycle_stage == "deleted":
        raise OutageError(
            f"tracking.experiment: {name!r} was deleted in MLflow; restore it, "
            "or choose another name"
        )
    return str(experiment.experiment_id)


def ui_command(directory: Path, port: int) -> tuple[list[str], str]:
    """Return the server's command, and the address of its table of runs."""
    configure()
    uri = os.environ.get("MLFLOW_TRACKING_URI") or _sqlite(directory / _DATABASE)
    if uri.startswith(("http", "databricks")):
        raise UserError(
            "MLFLOW_TRACKING_URI names a server, which has its own UI: open it in a browser"
        )
    if (database := _database(uri)) and not database.exists():
        raise UserError(f"there is no {database}; run rbfmo in this folder first")
    if database:
        with suppress(sqlite3.Error):  # a store that is read-only can still be shown
            _follow_move(database)
    else:
        with required():
            connect(directory)  # the server would print the address, password and all, if it failed
    os.environ["MLFLOW_BACKEND_STORE_URI"] = uri  # an argument would show in the list of processes
    options = {"host": "127.0.0.1", "port": port, "workers": 1}
    options["uvicorn-opts"] = "--log-level warning"  # or it would offer the bare address as well
    flags = (f"--{key}={value}" for key, value in options.items())
    # Without the type, the UI opens on its pages for language models.
    page = f"http://127.0.0.1:{port}/#/experiments{_latest(uri)}?workflowType=machine_learning"
    return [sys.executable, "-m", "mlflow", "server", *flags], page


def _latest(uri: str) -> str:
    """The path to the runs of the experiment that was last used, if there is one."""
    from sqlalchemy import create_engine, exc, text

    query = (
        "SELECT experiment_id FROM runs WHERE lifecycle_stage = 'active' ORDER BY start_time DESC"
    )
    with suppress(exc.SQLAlchemyError), create_engine(uri).connect() as store:
        if found := store.execute(text(query)).first():
            return f"/{found[0]}/runs"
    return ""


def _sqlite(database: Path) -> str:
    return "sqlite:///" + quote(database.as_posix(), safe="/: ")


def _database(uri: str) -> Path | None:
    from sqlalchemy import make_url

    return Path(str(make_url(uri).database)).absolute() if uri.startswith("sqlite:///") else None
