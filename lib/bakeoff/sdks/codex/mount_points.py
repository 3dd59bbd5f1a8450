"""Keeps Codex's runs from breaking each other's sandboxes.

In each writable folder, /tmp among them, Codex makes a few empty folders to mount read-only, and removes them after the
command. It keeps count of who uses them in TMPDIR. Each of our runs has its own, so one would remove them from under
another, whose command then fails to start. Codex leaves alone those that it finds already there.
"""

import atexit
import fcntl
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

_NAMES = (".agents", ".aws", ".codex", ".git")


@contextmanager
def kept_in(folder: Path) -> Iterator[None]:
    """Several processes may keep them at once. The last to leave removes those that are empty."""
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_SH)
        for name in _NAMES:
            with suppress(FileExistsError):
                (folder / name).mkdir()
        yield
    finally:
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for name in _NAMES:
                with suppress(OSError):
                    (folder / name).rmdir()
        os.close(lock)


@cache
def keep_until_exit() -> None:
    stack = ExitStack()
    atexit.register(stack.close)
    if sys.platform == "linux":
        # Where we may not write to /tmp, neither may Codex.
        with suppress(OSError):
            stack.enter_context(kept_in(Path("/tmp")))
