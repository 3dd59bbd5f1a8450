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

#: The last holds the lock, so it is the last to go. Not /tmp itself, which may be locked as a results folder.
_NAMES = (".agents", ".aws", ".git", ".codex")


@contextmanager
def kept_in(folder: Path) -> Iterator[None]:
    """Several processes may keep them at once. The last to leave removes those that are empty."""
    paths = [folder / name for name in _NAMES]
    lock = _shared_lock(paths[-1])
    try:
        for path in paths:
            with suppress(FileExistsError):
                path.mkdir()
        yield
    finally:
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for path in paths:
                with suppress(OSError):
                    path.rmdir()
        os.close(lock)


def _shared_lock(path: Path) -> int:
    """Makes the folder, and starts again if a process that is leaving removes it before the lock is ours."""
    while True:
        with suppress(FileExistsError):
            path.mkdir()
        with suppress(FileNotFoundError), ExitStack() as unless_kept:
            lock = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            unless_kept.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_SH)
            if os.path.samestat(os.fstat(lock), path.stat()):
                unless_kept.pop_all()
                return lock


@cache
def keep_until_exit() -> None:
    stack = ExitStack()
    atexit.register(stack.close)
    if sys.platform == "linux":
        # Where we may not write to /tmp, neither may Codex.
        with suppress(OSError):
            stack.enter_context(kept_in(Path("/tmp")))
