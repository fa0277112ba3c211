"""What a finished search hands to the run folder, the terminal and the report."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Draw = Callable[["Axes"], object]
IN_FULL, SEARCH = "The model in full", "The search"  # what sections are folded under


class StoredModel(Protocol):
    def to_json(self) -> dict[str, Any]: ...

    def export(self, language: str) -> str:
        """Return source code. For "python", it defines `predict(row)` on a dict of inputs."""


@dataclass(frozen=True)
class Section:
    """One part of a report. Text is escaped by the page; `draw` fills one chart, or its panels."""

    title: str
    text: str = ""
    table: pd.DataFrame | None = None
    draw: Draw | Sequence[Draw] | None = None
    code: str = ""
    fold: str = ""  # the heading under which it is folded away, if any


class Page(NamedTuple):
    title: str
    lead: Sequence[str]  # paragraphs
    sections: Sequence[Section]


@dataclass(frozen=True)
class Outcome:
    table: pd.DataFrame  # one row per solution
    score: float  # lower is better
    models: Sequence[StoredModel] = ()  # one per row, where solutions are models
    recommended: int | None = None  # a row number
    metrics: Mapping[str, float] = field(default_factory=dict)
    highlights: Sequence[Section] = ()  # shown in the terminal, and in the report
    fold_errors: Sequence[float] = ()

    def legend(self) -> str:
        """How to read `table`."""
        return "The recommended row is marked." * (self.recommended is not None)

    def findings(self) -> Sequence[Section]:
        """More for the terminal, which is worked out only if someone watches."""
        return ()
