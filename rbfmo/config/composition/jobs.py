"""From a composed config to a job."""

from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from rbfmo.config.composition.arguments import with_plain_keys
from rbfmo.config.composition.mistakes import explain
from rbfmo.config.job import Job, Origin
from rbfmo.config.migrations import with_names
from rbfmo.errors import UserError
from rbfmo.paths import CONF


def read_job(config: DictConfig) -> tuple[Job, Path, Path | None]:
    """Return the job, its folder, and the folder of its sweep if it has one."""
    context: Any = HydraConfig.get()
    in_sweep = context.mode.name == "MULTIRUN"
    choices = context.runtime.choices.items()
    origin = Origin(
        directory=context.runtime.cwd,
        choices={group: name for group, name in choices if name and not group.startswith("hydra")},
        overrides=[
            with_plain_keys(override).replace("'", "") for override in typed_overrides(context)
        ],
        plugin_folders=user_folders(context),
    )
    _refuse_ignored(origin, config)
    cores = _share_of_cores(context.launcher.get("n_jobs", 1)) if in_sweep else None
    sweep = Path(context.sweep.dir) if in_sweep else None
    return Job(plain_settings(config), origin, cores), Path(context.runtime.output_dir), sweep


def plain_settings(config: DictConfig) -> dict[str, Any]:
    own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    try:
        # A stored sweep and its best.yaml are composed again, and may spell parts the old way.
        settings = OmegaConf.to_container(own, resolve=True, throw_on_missing=True)
        return with_names(with_plain_keys(settings))
    except OmegaConfBaseException as error:
        raise UserError(explain(error)) from None


def user_folders(context: Any) -> list[str]:
    return [
        source.path
        for source in context.runtime.config_sources
        if source.provider.startswith(("command-line", "hydra.searchpath"))
    ]


def _refuse_ignored(origin: Origin, config: DictConfig) -> None:
    """Two ways in which a user's file would have no effect."""
    for group, name in origin.choices.items():
        for folder in origin.plugin_folders:
            own, shipped = Path(folder, group, f"{name}.yaml"), CONF / group / f"{name}.yaml"
            if own.exists() and shipped.exists() and not own.samefile(shipped):
                raise UserError(
                    f"{group}={name}: rbfmo has an option of this name, so {own} would be ignored; "
                    "rename it"
                )
    if "experiment" in origin.choices and "experiment" in config:
        raise UserError(
            "experiment: the first line of an experiment's file must be `# @package _global_`"
        )


def _share_of_cores(parallel_jobs: int | None) -> int:
    import joblib

    cores: int = joblib.cpu_count()
    jobs = parallel_jobs or 1
    return max(1, cores // (jobs if jobs > 0 else max(1, cores + 1 + jobs)))


def typed_overrides(context: Any) -> list[str]:
    """As typed: iterating the config itself would resolve a `${...}` in a file's name."""
    overrides: Any = OmegaConf.to_container(context.overrides.task)
    return list(overrides)
