"""Composing the shipped config outside a Hydra app: for the estimators, `resume` and `predict`."""

import copy
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_search_path_impl import ConfigSearchPathImpl
from hydra.core.plugins import Plugins
from hydra.types import RunMode
from omegaconf import OmegaConf

from rbfmo.config.composition.arguments import tidy
from rbfmo.config.composition.mistakes import MISTAKES, explain
from rbfmo.errors import UserError
from rbfmo.paths import CONF


def compose(*overrides: str) -> dict[str, Any]:
    """The settings that `rbfmo OVERRIDES` would run with. A required one is left as "???"."""
    return copy.deepcopy(_composed(overrides))


def overridden(settings: Mapping[str, Any], changes: Sequence[str]) -> dict[str, Any]:
    """Apply `GROUP=OPTION` and `GROUP.KEY=VALUE`, each read as the command line reads it."""
    changed = copy.deepcopy(dict(settings))
    for change in sorted(tidy(changes), key=lambda change: change.partition("=")[0]):
        group, _, name = change.partition("=")[0].partition(".")
        if name:
            changed[group][name] = compose(f"++{change}")[group][name]
        else:
            changed[group] = compose(change)[group]
    return changed


@cache
def _composed(overrides: tuple[str, ...]) -> Any:
    # `hydra.compose` needs Hydra's global state, which the caller's own app may be using.
    Plugins.instance()  # registers the sources of configs
    path = ConfigSearchPathImpl()
    path.append("hydra", "pkg://hydra.conf")
    path.append("main", f"file://{CONF}")
    path.append("schema", "structured://")
    try:
        config = ConfigLoaderImpl(path).load_configuration("config", list(overrides), RunMode.RUN)
        own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
        return OmegaConf.to_container(own, resolve=True)
    except MISTAKES as error:
        raise UserError(explain(error)) from None
