"""A bar in a terminal or a notebook, and a line now and then where the output is redirected."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm.auto import tqdm

SECONDS_BETWEEN_LINES = 30.0


@contextmanager
def progress(title: str, unit: str, total: int, done: int = 0) -> Iterator[Callable[[], None]]:
    """Gives the function to call as each piece of the work ends."""
    ended, started = threading.Event(), time.monotonic()

    def advance() -> None:
        nonlocal done
        done += 1
        bar.update()

    def report() -> None:
        # By the clock, since a CI service may end a job that is silent through one long run.
        while not ended.wait(SECONDS_BETWEEN_LINES):
            elapsed = tqdm.format_interval(time.monotonic() - started)
            print(f"{title}: {done} of {total} {unit}s after {elapsed}", file=sys.stderr, flush=True)

    with tqdm(total=total, initial=done, desc=title, unit=unit, leave=False, disable=None) as bar:
        # A notebook would keep the lines among its results.
        if bar.disable and not type(sys.stderr).__module__.startswith("ipykernel"):
            threading.Thread(target=report, daemon=True).start()
        try:
            yield advance
        finally:
            ended.set()
