"""Running Hydra."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import hydra
from hydra import version
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import DictConfig

from rbfmo.config.composition.arguments import tidy
from rbfmo.config.composition.jobs import read_job
from rbfmo.config.composition.mistakes import MISTAKES, Failure, explain
from rbfmo.config.composition.sweep_start import BeginSweep, SweepStart
from rbfmo.config.job import Job
from rbfmo.errors import UserError
from rbfmo.paths import CONF, SWEEPS

Task = Callable[[Job, Path, Path | None], float]  # a job, its folder, and its sweep's folder

_VERSION = "1.3"
# Without a flag, only a setting of Hydra's own can ask for a sweep.
_MAY_SWEEP = re.compile(r"^\W*hydra\b(?!\.run\.dir=)")


class _ShippedSweeps(SearchPathPlugin):
    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        search_path.append("rbfmo", f"file://{SWEEPS}")


def run_hydra(arguments: Sequence[str], task: Task, begin_sweep: BeginSweep) -> None:
    def run_job(config: DictConfig) -> float:
        try:
            return task(*read_job(config))
        except Exception as error:
            raise Failure(error) from None

    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises instead of printing
    sys.argv = ["rbfmo", *tidy(arguments)]
    Plugins.instance().register(_ShippedSweeps)
    SweepStart.begin = begin_sweep
    try:
        if any(word.startswith("-") or _MAY_SWEEP.search(word) for word in sys.argv[1:]):
            hydra.main(str(CONF), "config", version_base=_VERSION)(run_job)()
        else:
            _run_once(run_job, sys.argv[1:])
    except MISTAKES as error:
        raise UserError(explain(error)) from None
    except Failure as failure:
        (cause,) = failure.args
        raise cause from cause.__cause__


def _run_once(run_job: Callable[[DictConfig], float], overrides: Sequence[str]) -> None:
    """As `hydra.main` does, which first composes the config only to see if it asks for a sweep."""
    version.setbase(_VERSION)
    app = Hydra.create_main_hydra2("rbfmo", create_config_search_path(str(CONF)))
    try:
        app.run("config", run_job, [*overrides, "hydra.mode=RUN"])
    finally:
        GlobalHydra.instance().clear()
