"""What every engine provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

# Tasks carry all of their state, so those of a lost worker can simply run again, this often.
RETRIES = 3


class Workers(Protocol):
    def __call__(
        self, function: Callable[[Any, Task], Result], tasks: Sequence[Task], /
    ) -> Iterator[Result]:
        """Yield `function(context, task)` for each task, in order, as soon as it is known."""


class Engine(ABC):
    def check(self) -> None:  # noqa: B027  (optional)
        """Raise `UserError` if no workers can be had. It is called before any work."""

    @abstractmethod
    def open(self, context: Any, width: int) -> AbstractContextManager[Workers]:
        """Start workers that hold `context`. No more than `width` can be kept busy."""
