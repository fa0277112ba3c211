"""A problem that learns from a table."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar, Self

from rbfmo.data.dataset import Dataset
from rbfmo.data.source import DataSource
from rbfmo.data.target import Task
from rbfmo.evolution.problem import Genome, Problem


@dataclass(kw_only=True, eq=False)
class TableProblem(Problem[Genome]):
    task: ClassVar[Task]

    data: DataSource | Dataset
    seed: int = 0

    def __post_init__(self) -> None:
        self.dataset = self.data.load(self.task) if isinstance(self.data, DataSource) else self.data
        self.notes = self.dataset.notes
        self.folds = self.dataset.folds
        self.fingerprint = self.dataset.fingerprint

    def fold(self, index: int) -> Self:
        return replace(self, data=self.dataset.fold(index, self.seed))
