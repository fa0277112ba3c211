"""Python's collector of cycles and C's allocator, set for processes that are rbfmo's own."""

import atexit
import gc

_LARGEST_KEPT = 31 * 2**20  # bytes; glibc's limit is 32 MiB


def tune_memory() -> None:
    # By default the collector takes a fifth of the time of large imports, and 0.5 s at the exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # glibc hands large freed arrays back to the system, and faults the next ones in again, until it
    # has seen a larger block freed: see M_MMAP_THRESHOLD in mallopt(3).
    bytes(_LARGEST_KEPT)
