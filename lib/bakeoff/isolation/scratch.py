"""This process's scratch folder, and the host that forks its workers and removes the folder in the end."""

import atexit
import fcntl
import os
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from bakeoff.isolation.host import remove_scratch

#: Set by `bakeoff run` for its notebooks, so that they share one host and one set of built cases.
SHARED = "BAKEOFF_HOST"
_PREFIX = "bakeoff-run-"

_lock = threading.Lock()
_running: tuple[Path, subprocess.Popen[bytes]] | None = None


def folder() -> Path:
    global _running
    if (shared := os.environ.get(SHARED)) and Path(shared, "socket").exists():
        return Path(shared)
    with _lock:
        if _running is None or _running[1].poll() is not None:
            _running = _start()
        return _running[0]


def connect() -> socket.socket:
    lifeline = socket.socket(socket.AF_UNIX)
    lifeline.connect(str(folder() / "socket"))
    return lifeline


def _start() -> tuple[Path, subprocess.Popen[bytes]]:
    # Not /tmp, which Codex's sandbox leaves writable: nothing there would be outside the workspace.
    parent = Path(os.environ.get("BAKEOFF_SCRATCH", "/var/tmp")).resolve()
    _remove_abandoned(parent)
    root = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
    with socket.socket(socket.AF_UNIX) as listener, (root / "starting").open("w") as owner:
        fcntl.flock(owner, fcntl.LOCK_EX)
        (root / "starting").rename(root / "owner")
        listener.bind(str(root / "socket"))
        listener.listen(128)
        host = subprocess.Popen(
            [sys.executable, "-P", "-m", "bakeoff.isolation.host", root, str(listener.fileno())],
            # The caller's import path, so that `uv run --with` and a notebook's own modules apply to the workers too.
            env={"PATH": os.defpath, "HOME": str(root), "PYTHONUTF8": "1", "PYTHONPATH": _import_path()},
            cwd=root,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=(listener.fileno(), owner.fileno()),
            # Ctrl-C must reach the caller alone, so that the host is still there to clean up.
            start_new_session=True,
        )
    atexit.register(host.communicate)
    return root, host


def _import_path() -> str:
    # The working directory is left out: it may be the repository under test, with a `json.py` of its own.
    return os.pathsep.join(entry for entry in sys.path if entry and Path(entry).resolve() != Path.cwd())


def _remove_abandoned(parent: Path) -> None:
    """A host holds its folder's lock for life, so a free lock means that it was killed before it could clean up."""
    for owner in parent.glob(f"{_PREFIX}*/owner"):
        with suppress(OSError), owner.open() as file:
            if owner.parent.lstat().st_uid == os.getuid() and not owner.parent.is_symlink():
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                remove_scratch(owner.parent)
