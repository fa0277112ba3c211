"""Reaching MLflow: its settings, the default store, and the UI. MLflow loads only on use."""

from __future__ import annotations

import logging
import os
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import filelock

from rbfmo.errors import UserError

if TYPE_CHECKING:
    from mlflow import MlflowClient

_DATABASE, _ARTIFACTS = "mlflow.db", "mlruns"
# Without it, the UI opens on its pages for language models.
_EXPERIMENT_TAGS = {"mlflow.experimentKind": "custom_model_development"}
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
            return MlflowClient(uri)
    return MlflowClient(uri)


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
        raise UserError(
            f"tracking.experiment: {name!r} was deleted in MLflow; restore it, "
            "or choose another name"
        )
    return str(experiment.experiment_id)


def ui_command(directory: Path, port: int) -> list[str]:
    configure()
    uri = os.environ.get("MLFLOW_TRACKING_URI") or _sqlite(directory / _DATABASE)
    if uri.startswith(("http", "databricks")):
        raise UserError(
            "MLFLOW_TRACKING_URI names a server, which has its own UI: open it in a browser"
        )
    if (database := _database(uri)) and not database.exists():
        raise UserError(f"there is no {database}; run rbfmo in this folder first")
    options = {"backend-store-uri": uri, "host": "127.0.0.1", "port": port, "workers": 1}
    return [sys.executable, "-m", "mlflow", "server", *(f"--{k}={v}" for k, v in options.items())]


def _sqlite(database: Path) -> str:
    return "sqlite:///" + quote(database.as_posix(), safe="/: ")


def _database(uri: str) -> Path | None:
    from sqlalchemy import make_url

    return Path(str(make_url(uri).database)).absolute() if uri.startswith("sqlite:///") else None
