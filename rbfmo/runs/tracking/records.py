"""Writing to MLflow. All here takes and gives plain data, so another process can do it."""

from __future__ import annotations

import re
import tempfile
import time
import warnings
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from rbfmo.errors import OutageError
from rbfmo.runs.tracking.store import brief, connect, experiment_id, required

if TYPE_CHECKING:
    from mlflow import MlflowClient

PROGRESS = "search/evaluations"  # the last metric of each generation: it shows what has arrived
_STATUSES = {"finished": "FINISHED", "interrupted": "KILLED", "failed": "FAILED"}

Point = tuple[str, float | None, int]  # a metric's name, value and step


class Served(NamedTuple):
    """A model as MLflow serves it."""

    source: str  # the exported Python, so that it needs no rbfmo
    columns: Mapping[str, bool]  # those that it reads, and whether each must arrive as text


@dataclass(frozen=True)
class Record:
    """One run in MLflow."""

    directory: Path
    run_id: str
    generations: int = 0  # that it held when it was opened

    def add(
        self,
        points: Sequence[Point] = (),
        files: Sequence[Path] = (),
        model: Served | None = None,
        status: str | None = None,
    ) -> None:
        with _writing(self.directory) as client:
            client.log_batch(self.run_id, metrics=_metrics(points))
            _log_files(client, self.run_id, files)
            if model:
                with tempfile.TemporaryDirectory() as scratch:
                    client.log_artifacts(self.run_id, _saved(model, Path(scratch)), "model")
            if status:
                client.set_terminated(self.run_id, _STATUSES[status])


def open_record(
    directory: Path,
    experiment: str,
    name: str,
    run_id: str | None,
    tags: Mapping[str, str],
    settings: Mapping[str, str],
) -> Record:
    """Reopen the run, or make a new one if this store does not have it."""
    with required():
        client = connect(directory)
        from mlflow.entities import Param

        number = experiment_id(client, experiment)
        if run_id and (found := client.search_runs([number], f"attributes.run_id = '{run_id}'")):
            client.update_run(run_id, "RUNNING")
            run = found[0]
        else:
            name = f"{name[:200]} ({datetime.now():%b %d %H:%M:%S})"
            run = client.create_run(number, tags=_keyed(tags), run_name=name)
        # A parameter cannot change, so a resumed run keeps its first values; config.yaml has the
        # rest.
        new = [Param(*pair) for pair in _keyed(settings).items() if pair[0] not in run.data.params]
        client.log_batch(run.info.run_id, params=new)
        steps = (metric.step for metric in client.get_metric_history(run.info.run_id, PROGRESS))
        return Record(directory, run.info.run_id, max(steps, default=-1) + 1)


def update_sweep(
    directory: Path, parent_id: str, files: Sequence[Path], statuses: Mapping[str | None, str]
) -> None:
    with _writing(directory) as client:
        _log_files(client, parent_id, files)
        for run_id, status in statuses.items():
            if run_id:
                client.set_terminated(run_id, _STATUSES[status])


@contextmanager
def _writing(directory: Path) -> Iterator[MlflowClient]:
    try:
        yield connect(directory)
    except Exception as error:
        raise OutageError(brief(error)) from None


def _log_files(client: MlflowClient, run_id: str, files: Sequence[Path]) -> None:
    for file in files:
        if file.is_dir():
            client.log_artifacts(run_id, str(file), file.name)
        else:
            client.log_artifact(run_id, str(file))


def _saved(model: Served, scratch: Path) -> str:
    import mlflow
    from mlflow.models import ModelSignature
    from mlflow.types import ColSpec, Schema
    from mlflow.types.schema import AnyType

    # MLflow refuses a null in a required column, so the model itself names an absent one.
    anything: Any = AnyType()  # type: ignore[no-untyped-call]
    inputs: list[Any] = [
        ColSpec("string" if as_text else anything, name, required=False)
        for name, as_text in model.columns.items()
    ]
    signature: Any = ModelSignature(Schema(inputs)) if inputs else None
    (source := scratch / "exported.py").write_text(model.source, encoding="utf-8")
    # MLflow warns that it has no example of the input, which would be a row of the user's.
    with warnings.catch_warnings(action="ignore"):
        mlflow.pyfunc.save_model(
            str(scratch / "model"),
            python_model=str(Path(__file__).with_name("served_model.py")),
            signature=signature,
            artifacts={"source": source.as_uri()},
            pip_requirements=[f"mlflow=={mlflow.__version__}"],
        )
    return str(scratch / "model")


def _metrics(points: Sequence[Point]) -> list[Any]:
    from mlflow.entities import Metric

    now = int(time.time() * 1000)
    return [Metric(_key(k), float(v), now, int(step)) for k, v, step in points if v is not None]


def _keyed(values: Mapping[str, str]) -> dict[str, str]:
    return {_key(name): value for name, value in values.items()}


def _key(name: str) -> str:
    """MLflow treats a key as a path, and one that it forbids would lose its whole batch."""
    forbidden = r"[^\w \-./]|^[./]|(?<=[./])[./]|[./ ]$|_(?=x[0-9A-F]+_)"
    key = re.sub(forbidden, lambda found: f"_x{ord(found[0]):X}_", name)
    return key if len(key) <= 250 else f"{key[:240]}_{zlib.crc32(name.encode()):08x}"
