"""Finished runs, grouped into variants by everything except their seed."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import moocore
import numpy as np
import pandas as pd

from rbfmo.arrays import Array
from rbfmo.data.source import BUNDLED
from rbfmo.errors import UserError
from rbfmo.runs.config import flatten
from rbfmo.runs.folder import RunFolder
from rbfmo.runs.results import DISCOVERIES, TRUE_FRONT

_IRRELEVANT = ("seed", "tracking", "report")
_NAMING = ("problem", "problem._target_", "problem.name", "data.path")


@dataclass(frozen=True, eq=False)
class Result:
    summary: dict[str, Any]
    settings: dict[str, str]
    overrides: dict[str, str]
    discoveries: Array  # evaluations spent, then the objectives
    final: Array  # the objectives of the run's front
    true_front: Array | None

    @staticmethod
    def read(folder: RunFolder) -> Result:
        job = folder.job()
        settings = {
            k: str(v)
            for k, v in flatten(job.settings).items()
            if k.split(".")[0] not in _IRRELEVANT
        }
        pairs = (override.lstrip("+").partition("=") for override in job.origin.overrides)
        overrides = {key: value for key, _, value in pairs if key.split(".")[0] not in _IRRELEVANT}
        summary = folder.summary()
        names = summary["objectives"]
        signs = [-1 if name in summary.get("negated", ()) else 1 for name in names]
        discoveries = _numbers(folder.path / DISCOVERIES, range(1 + len(names))) * [1, *signs]
        # The table of a family, or of a plug-in's own making, need not show the objectives.
        shown = list(_table(folder.path / "front.csv", nrows=0))
        final = _best_of(discoveries)
        if shown[: len(names)] == names:
            final = _numbers(folder.path / "front.csv", range(len(names))) * signs
        known = folder.path / TRUE_FRONT
        true_front = _numbers(known, range(len(names))) if known.exists() else None
        return Result(summary, settings, overrides, discoveries, final, true_front)

    @property
    def scale(self) -> tuple[float, ...] | None:
        """The reference of a score that is a hypervolume, if it is stored; () for other scores."""
        if not np.isclose(self.summary["score"], -self.summary["hypervolume"], 1e-6, 0):
            return ()
        return tuple(self.summary.get("reference", ())) or None

    def front(self, evaluations: float = np.inf) -> Array:
        """The best of all that it had found when at most this many evaluations had been spent."""
        return _best_of(self.discoveries[self.discoveries[:, 0] <= evaluations])


def _best_of(discoveries: Array) -> Array:
    points = discoveries[:, 1:]
    return points[moocore.is_nondominated(points)] if len(points) else points


def _numbers(path: Path, columns: range) -> Array:
    return _table(path, usecols=columns, dtype=float).to_numpy()


def _table(path: Path, **options: Any) -> pd.DataFrame:
    try:
        return pd.read_csv(path, **options)
    except ValueError as error:
        raise UserError(f"{path} is damaged: {error}") from None


Variants = dict[str, dict[int, Result]]  # label: seed: run


def comparable(results: Sequence[Result]) -> list[list[Result]]:
    """The sets of runs that can be ranked against each other."""
    blocks = defaultdict(list)
    for result in results:
        summary = result.summary
        costs = {k: float(v) for k, v in result.settings.items() if k.startswith("problem.costs.")}
        key = (summary["data_hash"], *summary["objectives"], frozenset(costs.items()))
        blocks[key].append(result)
    return [part for block in blocks.values() for part in _by_scale(block)]


def _by_scale(results: list[Result]) -> list[list[Result]]:
    """Runs that each took a reference of their own stay together, and only their fronts count."""
    scales = dict.fromkeys(run.scale for run in results)
    variants = {frozenset(run.settings.items()) for run in results}
    pairs = {(frozenset(run.settings.items()), run.scale) for run in results}
    if None in scales or len(pairs) > len(variants):
        return [results]
    return [[run for run in results if run.scale == scale] for scale in scales]


def labels(sets: Sequence[Sequence[Result]]) -> dict[Result, str]:
    """Name each run by what sets its variant apart from the others on the same problem.

    The names are as the user typed them, where that is enough.
    """
    first: dict[frozenset[tuple[str, str]], Result] = {}
    leaders = {
        run: first.setdefault(frozenset(run.settings.items()), run) for runs in sets for run in runs
    }
    distinct = [list(dict.fromkeys(leaders[run] for run in runs)) for runs in sets]
    for source in ("overrides", "settings"):
        keys = {key: None for runs in distinct for key in _differing(runs, source)}
        names = {run: _spelled(run, source, keys) or "default" for run in first.values()}
        if all(len({names[run] for run in runs}) == len(runs) for runs in distinct):
            break
    return {run: names[leader] for run, leader in leaders.items()}


def problem_names(sets: Sequence[Sequence[Result]]) -> list[str]:
    """Name each set by its problem, and by whatever else all its runs share and others do not."""
    within = {key for runs in sets for key in _differing(runs, "overrides")}
    firsts = [runs[0] for runs in sets]
    keys = [k for k in _differing(firsts, "overrides") if k not in within and k not in _NAMING]
    names = [f"{_subject(run)} {_spelled(run, 'overrides', keys)}".strip() for run in firsts]
    counts = Counter(names)
    return [name + f" ({n})" * (counts[name] > 1) for n, name in enumerate(names, start=1)]


def _subject(run: Result) -> str:
    if path := run.settings.get("data.path"):
        return Path(path.removeprefix(BUNDLED)).stem
    target = run.settings["problem._target_"]
    short = "zdt1" if target == "problem/pymoo" else re.split("[./]", target)[-1]
    return run.settings.get("problem.name", short)


def _differing(runs: Sequence[Result], source: str) -> list[str]:
    described = [getattr(run, source) for run in runs]
    keys = dict.fromkeys(key for values in described for key in values)
    return [key for key in keys if len({values.get(key) for values in described}) > 1]


def _spelled(run: Result, source: str, keys: Iterable[str]) -> str:
    values = getattr(run, source)
    return " ".join(f"{key}={values[key]}" for key in keys if key in values)


def group(results: Sequence[Result], names: dict[Result, str]) -> Variants:
    """A repeated seed is the same run again, not more evidence, so it counts once."""
    variants: Variants = defaultdict(dict)
    for result in results:
        variants[names[result]].setdefault(result.summary["seed"], result)
    return dict(variants)
