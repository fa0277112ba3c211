"""The one place that runs Hydra: from command-line arguments to jobs."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar

import hydra
import yaml
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep, Override, Quote, QuotedString
from hydra.core.plugins import Plugins
from hydra.errors import HydraException
from hydra.experimental.callback import Callback
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from rbfmo.errors import UserError
from rbfmo.paths import CONF, SWEEPS
from rbfmo.runs.job import Job, Origin, allow_imports
from rbfmo.runs.sweep import Sweep

# Values of these keys are the user's own text, which Hydra's grammar would refuse or change.
_PATH_KEYS = ("data.path", "data.test_path", "hydra.run.dir", "hydra.sweep.dir")
_TEXT_KEYS = (
    *_PATH_KEYS,
    "data.target",
    "data.group",
    "data.sheet",
    "data.decimal",
    "data.separator",
)
_LIST_KEYS = ("data.ignore", "data.categorical", "data.header")
_FLAGS_WITH_VALUE = (
    "-cn",
    "--config-name",
    "-cd",
    "--config-dir",
    "-cp",
    "--config-path",
    "-c",
    "--cfg",
    "-p",
    "--package",
    "-i",
    "--info",
)
_VALUES_CHECKED = 20  # per axis of a sweep, before it starts
_MISTAKES = (HydraException, OmegaConfBaseException, yaml.YAMLError)

Task = Callable[[Job, Path, bool], float]  # a job, its folder, and whether it is part of a sweep
BeginSweep = Callable[[Path, dict[str, Any]], None]  # its folder, and its tracking settings


class _Failure(BaseException):
    """Carries its cause past Hydra, which would add a line to it or turn it into a warning."""


def run_hydra(arguments: Sequence[str], task: Task, begin_sweep: BeginSweep) -> None:
    def run_job(config: DictConfig) -> float:
        try:
            return task(*_job(config))
        except Exception as error:
            raise _Failure from error

    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises instead of printing
    sys.argv = ["rbfmo", *tidy(arguments)]
    Plugins.instance().register(_ShippedSweeps)
    SweepStart.begin = begin_sweep
    try:
        hydra.main(str(CONF), "config", version_base="1.3")(run_job)()
    except _MISTAKES as error:
        raise UserError(_explain(error)) from None
    except _Failure as failure:
        raise failure.__cause__ from failure.__cause__.__cause__  # type: ignore[misc, union-attr]


def tidy(arguments: Sequence[str]) -> list[str]:
    """Put flags first, as argparse needs, and quote the user's text."""
    flags, overrides = [], []
    for previous, argument in zip(["", *arguments], arguments, strict=False):
        is_flag = argument.startswith("-") or (
            previous in _FLAGS_WITH_VALUE and "=" not in argument
        )
        (flags if is_flag or previous in ("-cd", "--config-dir") else overrides).append(argument)
    sweeping = any(flag in ("-m", "--multirun", "-cn", "--config-name") for flag in flags)
    return [*flags, *(_quoted(override, sweeping) for override in overrides)]


def _quoted(override: str, sweeping: bool) -> str:
    key, _, value = override.partition("=")
    if value in ("", "null") or (value[0] in "'\"" and value[-1] in "'\""):
        return override
    if key in _LIST_KEYS and not re.fullmatch(
        r"(?i)\d+|false|.*\[['\"].*" + (r"|.*\],\[.*" * sweeping), value
    ):
        names = re.sub(r"^\[(.*)\]$", r"\1", value).split(",")
        return f"{key}=[{','.join(_literal(name.strip()) for name in names if name.strip())}]"
    if key in _TEXT_KEYS and not (key.startswith("hydra") and "${" in value):
        # In a sweep a comma separates choices, unless it is part of a file's name.
        choices = sweeping and key.startswith("data") and value != "," and not Path(value).exists()
        return f"{key}={','.join(map(_literal, value.split(',') if choices else [value]))}"
    return override


def _literal(text: str) -> str:
    return str(QuotedString(text.replace("${", r"\${"), Quote.single).with_quotes())


def _job(config: DictConfig) -> tuple[Job, Path, bool]:
    context: Any = HydraConfig.get()
    in_sweep = context.mode.name == "MULTIRUN"
    sweep = Sweep.load(Path(context.sweep.dir)) if in_sweep else None
    choices = context.runtime.choices.items()
    origin = Origin(
        directory=context.runtime.cwd,
        choices={group: name for group, name in choices if name and not group.startswith("hydra")},
        overrides=[
            override.replace("'", "") for override in OmegaConf.to_container(context.overrides.task)
        ],  # type: ignore[union-attr]
        plugin_folders=_user_folders(context),
        mlflow_parent_id=sweep.mlflow_parent_id if sweep else None,
    )
    _refuse_ignored(origin, config)
    cores = _share_of_cores(context.launcher.get("n_jobs", 1)) if in_sweep else None
    return Job(_settings(config), origin, cores), Path(context.runtime.output_dir), in_sweep


def _settings(config: DictConfig) -> dict[str, Any]:
    own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    try:
        return OmegaConf.to_container(own, resolve=True, throw_on_missing=True)  # type: ignore[return-value]
    except OmegaConfBaseException as error:
        raise UserError(_explain(error)) from None


def _user_folders(context: Any) -> list[str]:
    return [
        source.path
        for source in context.runtime.config_sources
        if source.provider == "command-line"
    ]


def _refuse_ignored(origin: Origin, config: DictConfig) -> None:
    """Two ways in which a user's file would have no effect."""
    for group, name in origin.choices.items():
        for folder in origin.plugin_folders:
            own, shipped = Path(folder, group, f"{name}.yaml"), CONF / group / f"{name}.yaml"
            if own.exists() and shipped.exists() and not own.samefile(shipped):
                raise UserError(
                    f"{group}={name}: rbfmo has an option of this name, so {own} would be ignored; rename it"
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


def _explain(error: BaseException) -> str:
    """Hydra's message in one line. For an unknown key, with the keys that exist beside it."""
    cause = error.__cause__ or error
    if (
        isinstance(cause, OmegaConfBaseException)
        and "is not in struct" in str(cause)
        and cause.parent_node
    ):
        from rbfmo.evolution.parts import unknown

        allowed = [str(key) for key in cause.parent_node if key not in ("_target_", "hydra")]
        hint = unknown(f"{cause.full_key}: no such setting", cause.key, allowed)
        return f"{hint} (a key that a part accepts but its YAML omits is added with +)"
    text = " ".join(
        str(part).split("Config search path")[0] for part in dict.fromkeys((error, cause))
    )
    text = re.sub(r"(reference|object)_type=.*|See https://\S+ for details", "", text)
    if (
        "LexerNoViable" in text
        or "mismatched input" in text
        or "no viable" in text
        or "missing EQUAL" in text
    ):
        text += (
            " Settings are KEY=VALUE, with quotes round a VALUE that has symbols. See rbfmo --help."
        )
    return " ".join(text.split())


class _ShippedSweeps(SearchPathPlugin):
    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        search_path.append("rbfmo", f"file://{SWEEPS}")


class SweepStart(Callback):
    """Checks a sweep's configs, and opens it. Hydra builds this itself, so `begin` is shared."""

    begin: ClassVar[Any]

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        from rbfmo.runs.config import load_config

        allow_imports(_user_folders(config.hydra))
        try:
            for overrides in _each_value(config):
                settings = _settings(hydra.compose(config.hydra.job.config_name, overrides))
                load_config(settings)
            SweepStart.begin(Path(config.hydra.sweep.dir).absolute(), settings["tracking"])
        except _MISTAKES as error:
            raise _Failure from UserError(_explain(error))
        except Exception as error:
            raise _Failure from error


def _each_value(config: DictConfig) -> Iterator[list[str]]:
    """Overrides that try each value of each axis, with the other axes at their first."""
    listed = [f"{key}={value}" for key, value in (config.hydra.sweeper.get("params") or {}).items()]
    parser = OverridesParser.create(hydra.core.global_hydra.GlobalHydra.instance().config_loader())
    parsed = parser.parse_overrides([*listed, *OmegaConf.to_container(config.hydra.overrides.task)])  # type: ignore[misc]
    axes = {override.key_or_group: _spelled_values(override) for override in parsed}
    first = {key: values[0] for key, values in axes.items()}
    yield list(first.values())
    for key, values in axes.items():
        for value in values[1:_VALUES_CHECKED] if key != "seed" else ():
            yield list({**first, key: value}.values())


def _spelled_values(override: Override) -> list[str]:
    value, key = override.value(), override.get_key_element()
    if isinstance(value, IntervalSweep):
        return [
            f"{key}={(value.start + value.end) / 2 if isinstance(value.start, float) else value.start}"
        ]
    if override.is_sweep_override():
        if not (values := [f"{key}={text}" for text in override.sweep_string_iterator()]):
            raise UserError(f"{key}: the sweep has no values")
        return values
    return [str(override.input_line)]
