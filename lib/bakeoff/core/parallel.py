"""Runs side by side in threads, all of which stop when the caller is interrupted."""

import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from typing import TypeVar

from bakeoff.core.parameters import count

Item = TypeVar("Item")
Value = TypeVar("Value")

_thread = threading.local()


class Stopped(BaseException):
    """The caller gave up. Like KeyboardInterrupt, it is not a fault of the run, so `except Exception` lets it by."""


def jobs_from(wanted: object) -> int:
    return min(os.cpu_count() or 1, 8) if wanted is None else count("jobs", wanted, 512)


def check_stopped() -> None:
    """Called wherever a run waits."""
    if any(stop.is_set() for stop in getattr(_thread, "stops", ())):
        raise Stopped


def check_interrupted(exit_code: int) -> None:
    """Ctrl-C reaches a child of ours too, whose death is then no failure to put on record."""
    if exit_code == -signal.SIGINT:
        raise KeyboardInterrupt


def stoppable(stop: threading.Event) -> Callable[[], None]:
    """An initializer for a new thread, whose runs then end on `stop` and on whatever ends the current thread's."""
    stops = (*getattr(_thread, "stops", ()), stop)
    return lambda: setattr(_thread, "stops", stops)


@contextmanager
def threads(jobs: int) -> Iterator[Executor]:
    stop = threading.Event()
    pool = ThreadPoolExecutor(jobs, initializer=stoppable(stop))
    try:
        yield pool
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def each(
    work: Callable[[Item], Value], items: Iterable[Item], jobs: int, done: Callable[[Value], object] | None = None
) -> list[Value]:
    """The values in the items' order. `done` is called in the caller's thread as each one arrives."""
    with threads(jobs) as pool:
        futures: list[Future[Value]] = [pool.submit(work, item) for item in items]
        for future in as_completed(futures):
            # Raises the first failure as it happens, which stops the others.
            value = future.result()
            if done:
                done(value)
        return [future.result() for future in futures]
