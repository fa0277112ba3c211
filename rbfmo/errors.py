"""The exceptions that are shown to users without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(ValueError):
    """A mistake in a setting, a table or a stored file. The message says how to mend it."""


class LimitError(UserError):
    """Input past a stated limit. More rows would not mend it."""


class OutageError(UserError):
    """Something that a run relies on is down. The run is not at fault, and can go on later."""


@contextmanager
def exit_as_failure() -> Iterator[None]:
    """Around a user's code, whose `sys.exit` would end a whole sweep, perhaps with code 0."""
    try:
        yield
    except SystemExit as stop:
        raise RuntimeError(f"a plug-in called sys.exit({stop.code!r})") from stop
