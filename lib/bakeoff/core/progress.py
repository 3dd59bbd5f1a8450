"""A bar in a terminal or a notebook, and a line now and then where the output is redirected."""

import io
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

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

    file = _CellLine() if type(sys.stderr).__module__.startswith("ipykernel") else None
    with tqdm(total=total, initial=done, desc=title, unit=unit, leave=False, disable=None, file=file) as bar:
        if bar.disable:
            threading.Thread(target=report, daemon=True).start()
        try:
            yield advance
        finally:
            ended.set()


class _CellLine(io.StringIO):
    """One line of a cell's output, which tqdm leaves empty. A widget would stay in the saved notebook, unloadable."""

    def __init__(self) -> None:
        from IPython.display import DisplayHandle

        super().__init__()
        self._line = DisplayHandle()  # type: ignore[no-untyped-call]
        self._line.display({"text/plain": ""}, raw=True)  # type: ignore[no-untyped-call]

    def isatty(self) -> bool:
        return True

    def write(self, text: str) -> int:
        self._line.update({"text/plain": text.strip()}, raw=True)  # type: ignore[no-untyped-call]
        return len(text)
