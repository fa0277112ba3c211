"""What happens before a sweep's first job."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, ClassVar, cast

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep, Override
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from rbfmo.config.composition.jobs import plain_settings, typed_overrides, user_folders
from rbfmo.config.composition.mistakes import MISTAKES, Failure, explain
from rbfmo.config.job import allow_imports
from rbfmo.errors import UserError

_VALUES_CHECKED = 20  # per axis of a sweep, before it starts

# Gets the sweep's folder, settings that try each value of each axis, and the keys that vary.
BeginSweep = Callable[[Path, list[dict[str, Any]], list[str]], None]


class SweepStart(Callback):
    """Hydra builds this itself, so `begin` is shared."""

    begin: ClassVar[BeginSweep]

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        allow_imports(user_folders(config.hydra))
        try:
            axes = _axes(config)
            grids = [key for grid in config.hydra.sweeper.get("grids") or () for key in grid]
            swept = [key for key in (*axes, *grids) if key not in axes or len(axes[key]) > 1]
            variants = [
                plain_settings(hydra.compose(config.hydra.job.config_name, overrides))
                for overrides in _each_value(axes)
            ]
            if config.hydra.sweeper._target_.startswith("hydra_plugins.rbfmo"):
                hydra.utils.instantiate(config.hydra.sweeper)  # only to check its settings
            SweepStart.begin(Path(config.hydra.sweep.dir).absolute(), variants, swept)
        except MISTAKES as error:
            raise Failure(UserError(explain(error))) from None
        except Exception as error:
            raise Failure(error) from None


def _axes(config: DictConfig) -> dict[str, list[str]]:
    listed = [f"{key}={value}" for key, value in (config.hydra.sweeper.get("params") or {}).items()]
    parser = OverridesParser.create(GlobalHydra.instance().config_loader())
    parsed = parser.parse_overrides([*listed, *typed_overrides(config.hydra)])
    return {override.key_or_group: _spelled_values(override) for override in parsed}


def _each_value(axes: dict[str, list[str]]) -> Iterator[list[str]]:
    """Overrides that try each value of each axis, with the other axes at their first."""
    first = {key: values[0] for key, values in axes.items()}
    yield list(first.values())
    for key, values in axes.items():
        for value in values[1:_VALUES_CHECKED] if key != "seed" else ():
            yield list({**first, key: value}.values())


def _spelled_values(override: Override) -> list[str]:
    value, key = override.value(), override.get_key_element()
    if isinstance(value, IntervalSweep):
        low, high = cast(tuple[float, float], (value.start, value.end))
        middle = (low + high) / 2 if isinstance(low, float) else low
        return [f"{key}={value}" for value in (middle, low, high)]
    if override.is_sweep_override():
        if not (values := [f"{key}={text}" for text in override.sweep_string_iterator()]):
            raise UserError(f"{key}: the sweep has no values")
        return values
    return [str(override.input_line)]
