"""Finished runs, grouped into variants by everything except their seed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import moocore
import numpy as np
import pandas as pd

from rbfmo.arrays import Array
from rbfmo.errors import UserError
from rbfmo.runs.config import flatten
from rbfmo.runs.folder import RunFolder
from rbfmo.runs.results import DISCOVERIES

_IRRELEVANT = ("seed", "tracking", "report")


@dataclass(frozen=True, eq=False)
class Result:
    summary: dict[str, Any]
    settings: dict[str, str]
    overrides: dict[str, str]
    discoveries: Array  # evaluations spent, then the objectives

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
        try:
            discoveries = pd.read_csv(folder.path / DISCOVERIES).to_numpy(float)
        except ValueError as error:
            raise UserError(f"{folder.path / DISCOVERIES} is damaged: {error}") from None
        return Result(folder.summary(), settings, overrides, discoveries)

    @property
    def scale(self) -> tuple[float, ...] | None:
        """The reference of a score that is a hypervolume, if it is stored; () for other scores."""
        if not np.isclose(self.summary["score"], -self.summary["hypervolume"], 1e-6, 0):
            return ()
        return tuple(self.summary.get("reference", ())) or None

    def front(self, evaluations: float = np.inf) -> Array:
        """The front as it stood when at most this many evaluations had been spent."""
        points = self.discoveries[self.discoveries[:, 0] <= evaluations, 1:]
        return points[moocore.is_nondominated(points)] if len(points) else points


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


def labels(results: Sequence[Result]) -> dict[Result, str]:
    """Name each run by what sets its variant apart, as the user typed it where that is enough."""
    first: dict[frozenset[tuple[str, str]], Result] = {}
    leaders = {run: first.setdefault(frozenset(run.settings.items()), run) for run in results}
    for source in ("overrides", "settings"):
        described = {run: getattr(run, source) for run in first.values()}
        keys = dict.fromkeys(key for values in described.values() for key in values)
        differing = [
            key for key in keys if len({values.get(key) for values in described.values()}) > 1
        ]
        names = {
            run: " ".join(f"{key}={values[key]}" for key in differing if key in values) or "default"
            for run, values in described.items()
        }
        if len(set(names.values())) == len(names):
            break
    return {run: names[leader] for run, leader in leaders.items()}


def group(results: Sequence[Result], names: dict[Result, str]) -> Variants:
    """A repeated seed is the same run again, not more evidence, so it counts once."""
    variants: Variants = defaultdict(dict)
    for result in results:
        variants[names[result]].setdefault(result.summary["seed"], result)
    return dict(variants)
