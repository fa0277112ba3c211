"""Stopping a sweep so that each of its jobs saves, as a single run does.

A launcher kills all its workers as soon as the driver or one job raises. So whoever is stopped
first leaves a file that the jobs watch, and waits for them before it raises.
"""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rbfmo.runs.folder import LOCK, locked

_STOP = ".stop"
_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def driving(sweep: Path) -> Iterator[None]:
    """For the process that launches the jobs."""

    def stop(*_: Any) -> None:
        with _handled(signal.default_int_handler):  # a second Ctrl-C does not wait
            _stop_jobs(sweep)
        raise KeyboardInterrupt

    (sweep / _STOP).unlink(missing_ok=True)
    # Workers inherit blocked signals, so Ctrl-C cannot kill one that has no job. A thread that was
    # started before the block takes the signals, and Python then runs `stop` here.
    with _background(lambda: None), _handled(stop, block=True):
        yield
    (sweep / _STOP).unlink(missing_ok=True)


@contextmanager
def as_job(sweep: Path, *, in_driver: bool) -> Iterator[None]:
    if in_driver:
        with _handled(signal.default_int_handler):
            yield
        return
    stopped = threading.Event()

    def stop_once(*_: Any) -> None:  # the signal may come from the terminal, and from the watcher
        if not stopped.is_set():
            stopped.set()
            raise KeyboardInterrupt

    def watch() -> None:
        if (sweep / _STOP).exists() and not stopped.is_set():
            os.kill(os.getpid(), signal.SIGTERM)

    for number in _SIGNALS:  # for good, since this process may idle between jobs
        signal.signal(number, stop_once)
    try:
        if (sweep / _STOP).exists():
            raise KeyboardInterrupt
        with _background(watch), _handled(stop_once):
            yield
    except BaseException:
        stopped.set()
        _stop_jobs(sweep)
        raise
    stopped.set()


def _stop_jobs(sweep: Path) -> None:
    (sweep / _STOP).touch()
    for lock in list(sweep.glob(f"*/**/{LOCK}")):
        with locked(lock.parent, timeout=-1):
            pass


@contextmanager
def signals_held() -> Iterator[None]:
    """They arrive after the block, and never in a process or a thread that starts in it."""
    blocked = _block(None)
    try:
        _block({*blocked, *_SIGNALS})
        yield
    finally:
        _block(blocked)


@contextmanager
def _handled(handler: Callable[..., Any], *, block: bool = False) -> Iterator[None]:
    before = [signal.signal(number, handler) for number in _SIGNALS]
    blocked = _block(None)
    try:
        _block({*blocked, *_SIGNALS} if block else blocked - {*_SIGNALS})
        yield
    finally:
        _block(blocked)
        for number, old in zip(_SIGNALS, before, strict=True):
            signal.signal(number, old)


def _block(signals: set[int] | None) -> set[int]:
    """Block exactly these in this thread, if any are given, and return those blocked before."""
    if not hasattr(signal, "pthread_sigmask"):  # Windows
        return set()
    how = signal.SIG_BLOCK if signals is None else signal.SIG_SETMASK
    return set(signal.pthread_sigmask(how, signals or ()))


@contextmanager
def _background(tick: Callable[[], None]) -> Iterator[None]:
    done = threading.Event()

    def loop() -> None:
        while not done.wait(0.1):
            tick()

    threading.Thread(target=loop, daemon=True).start()
    try:
        yield
    finally:
        done.set()
