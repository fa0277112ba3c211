"""What every engine provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

Finished = Generator[tuple[int, Any], None, None]

# Tasks carry all of their state, so those of a lost worker can simply run again, this often.
RETRIES = 3


@dataclass(frozen=True)
class Workers:
    # Yields each task's position with `function(context, task)`, in the order in which they end.
    as_finished: Callable[[Callable[[Any, Any], Any], Sequence[Any]], Finished]

    def __call__(
        self, function: Callable[[Any, Task], Result], tasks: Sequence[Task], /
    ) -> Iterator[Result]:
        """Yield `function(context, task)` for each task, in order, as soon as it is known."""
        results: dict[int, Result] = {}
        wanted = 0
        for position, result in self.as_finished(function, tasks):
            results[position] = result
            while wanted in results:
                yield results.pop(wanted)
                wanted += 1


class Engine(ABC):
    def check(self) -> None:  # noqa: B027  (optional)
        """Raise `UserError` if no workers can be had. It is called before any work."""

    @abstractmethod
    def open(
        self, context: Any, width: int, waiting: bool = False
    ) -> AbstractContextManager[Workers]:
        """Start workers that hold `context`. No more than `width` can be kept busy.

        `waiting` says that a task only waits for another program.
        """
