"""Python's collector of cycles, set for processes that are rbfmo's own."""

import atexit
import gc


def collect_seldom() -> None:
    """By default it takes a fifth of the time of large imports, and half a second at the exit."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
