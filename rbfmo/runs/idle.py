"""Settings that would have no effect. A study of one would only rank noise."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rbfmo.config.parts import unknown
from rbfmo.errors import UserError
from rbfmo.evolution.plan import SearchSettings
from rbfmo.runs.config import flatten, load_config

_MIGRATION = ("migration", "emigrants", "replacement", "topology")


def refuse_idle(variants: Sequence[Mapping[str, Any]], overrides: Sequence[str]) -> None:
    """Refuse what is typed or swept, and acts in none of these variants of the settings."""
    first, *others = (dict(_idle(settings)) for settings in variants)
    flat = [flatten(settings) for settings in variants]
    typed = {override.lstrip("+").partition("=")[0] for override in overrides}
    problems = {values["problem._target_"] for values in flat}
    for key in dict.fromkeys(key for values in flat for key in values):
        group, _, name = key.partition(".")
        values = {str(each[key]) for each in flat if key in each}
        if group == "search" and values != {str(getattr(SearchSettings, name, None))}:
            typed.add(key)  # in an experiment's file
        # An algorithm brings its island, and a problem its migration, whether or not they act.
        brought = key.startswith("algorithm.island.") or (group in _MIGRATION and len(problems) > 1)
        swept = len(values) > 1 and (key in typed or not brought)
        # One population is a usual baseline, and takes the other runs' migration settings as read.
        if swept or (key in typed and group not in _MIGRATION):
            for start, reason in first.items():
                if f"{key}.".startswith(f"{start}.") and all(start in idle for idle in others):
                    raise UserError(f"{key}: would have no effect, because {reason}")


def _idle(settings: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Keys, or the start of keys, and why they do nothing."""
    config = load_config(settings)
    islands = config.island_settings
    if config.on_models:
        unused = ("population", "crossover_probability", "mutation_probability", "same_start")
        for key in ("islands", "operators", *_MIGRATION, *(f"search.{name}" for name in unused)):
            yield key, "algorithm=surrogate has no islands"
        return
    if config.usual_island:
        yield "islands", "the algorithm runs one population; set algorithm.island.KEY"
    elif config.algorithm:
        yield "algorithm.island", "this problem has other operators"
        for name in islands:
            yield f"{name}.algorithm", "`algorithm` is set for the whole search"
    for role in ("crossover", "mutation"):
        key = f"{role}_probability"
        using = [name for name, island in islands.items() if getattr(island, f"{role}s")]
        for name in islands.keys() - using:
            yield f"{name}.{key}", f"that island has no {role}s"
        if not using:
            yield f"search.{key}", f"no island has {role}s"
        elif all(getattr(islands[name], key) is not None for name in using):
            yield f"search.{key}", f"the islands have their own; set {using[0]}.{key}"
    used = config.used_operators
    inside = [part for node in used.values() for part in node.values()]
    for name, node in config.operators.items():
        if name not in used and node not in inside:
            yield f"operators.{name}", "no island uses that operator"
    merged = config.algorithm and not config.usual_island
    if merged or sum(island.copies for island in islands.values()) == 1:
        yield from ((group, "there is only one island") for group in _MIGRATION)
    elif {config.migration["_target_"], config.topology["_target_"]} & {
        "migration/none",
        "topology/none",
    }:
        yield from ((group, "nothing migrates") for group in _MIGRATION[:3])


def refuse_swallowed(problem: Any, settings: Mapping[str, Any]) -> None:
    """pymoo's own problems accept any keyword, and ignore those that they do not know."""
    kind = type(getattr(problem, "pymoo", None))
    if kind.__module__.startswith("pymoo."):
        named = [
            p for base in kind.__mro__[:-1] for p in inspect.signature(base).parameters.values()
        ]
        allowed = dict.fromkeys(p.name for p in named if p.kind is p.POSITIONAL_OR_KEYWORD)
        for key in settings.keys() - {*allowed, "_target_", "name", "reference", "vtype"}:
            raise unknown(f"problem.{key}: {kind.__name__} has no such setting", key, allowed)
