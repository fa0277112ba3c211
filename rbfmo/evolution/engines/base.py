"""What every engine provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

# Calls `function(context, task)` for each task, and returns the results in the same order.
Workers = Callable[[Callable[[Any, Any], Any], Sequence[Any]], list[Any]]

# Tasks carry all of their state, so those of a lost worker can simply run again, this often.
RETRIES = 3


class Engine(ABC):
    def check(self) -> None:  # noqa: B027  (optional)
        """Raise `UserError` if no workers can be had. It is called before any work."""

    @abstractmethod
    def open(self, context: Any, width: int) -> AbstractContextManager[Workers]:
        """Start workers that hold `context`. No more than `width` can be kept busy."""
