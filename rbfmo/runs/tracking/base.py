"""What a run and a sweep ask of tracking, and the tracking that does nothing."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rbfmo.config.job import Job
    from rbfmo.evolution.search import Search
    from rbfmo.evolution.state import State
    from rbfmo.reporting.outcome import Outcome, StoredModel
    from rbfmo.runs.folder import RunFolder

Warn = Callable[[str], None]


class Tracker:
    """Follows one run. Once its record is open, it reports failures through `warn`."""

    def wait(self) -> None:
        """Until the record is open. Raises `OutageError` if it cannot be, as `update` does."""

    def update(self, search: Search, state: State) -> None:
        pass

    def serve(self, model: StoredModel) -> None:
        """Begin to log the recommended model."""

    def close(
        self, status: str, search: Search, state: State | None, outcome: Outcome | None
    ) -> bool:
        """Log what is left, and return whether all of it arrived."""
        return True


class Unreachable(Tracker):
    """Leaves all the logging to `resume`."""

    def close(
        self, status: str, search: Search, state: State | None, outcome: Outcome | None
    ) -> bool:
        return False


class Tracking:
    def open(self, job: Job, folder: RunFolder, warn: Warn, clerk: Executor) -> Tracker:
        """Start or continue a run's record. Raises `OutageError` if that is known to fail."""
        return Tracker()

    def open_parent(self, name: str, parent_id: str | None) -> str | None:
        return None

    def attach(
        self, parent_id: str, files: Sequence[Path], statuses: Mapping[str | None, str], warn: Warn
    ) -> None:
        pass
