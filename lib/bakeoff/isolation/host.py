"""The host process: imports each SDK once and forks a supervised worker for every run.

Run as `python -m bakeoff.isolation.host FOLDER`, with a cleared environment. It lives until its standard input closes,
which happens however its caller ends, and then takes every worker and the scratch folder along.
"""

import ctypes
import gc
import importlib
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from bakeoff.core.startup import speed_up
from bakeoff.isolation import worker

_PR_SET_CHILD_SUBREAPER = 36


def main(folder: Path, listener: socket.socket) -> None:
    speed_up()
    _adopt_orphans()
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
        lifeline, _ = listener.accept()
        with lifeline:
            modules, pipes, _, _ = socket.recv_fds(lifeline, 4096, 2)
            if len(pipes) == 2:
                for name in set(modules.decode().split()) - sys.modules.keys():
                    # The worker imports it again, and reports any error to its own caller.
                    with suppress(Exception):
                        importlib.import_module(name)
                    # Keeps the collector from touching, and so copying, these pages in every fork.
                    gc.freeze()
                if os.fork() == 0:
                    listener.close()
                    _supervise(lifeline, *pipes)
            for pipe in pipes:
                os.close(pipe)
        _reap()
    _end_descendants()
    remove_scratch(folder)


def _supervise(lifeline: socket.socket, commands: int, events: int) -> None:
    """Start the worker, wait for the caller to hang up or die, and end everything that the run started."""
    try:
        os.setsid()
        _adopt_orphans()
        child = os.fork()
        if child == 0:
            lifeline.close()
            os.setpgid(0, 0)
            worker.main(commands, events)
            return
        os.close(commands)
        os.close(events)
        with suppress(OSError):
            lifeline.sendall(f"{os.getpid()} {child}\n".encode())
            select.select([lifeline, sys.stdin], [], [])
        _end_descendants()
        # Where there are no subreapers, orphans are no longer descendants, but most are still in this group.
        if sys.platform != "linux":
            with suppress(OSError):
                os.killpg(child, signal.SIGKILL)
    finally:
        os._exit(0)


def _adopt_orphans() -> None:
    """A daemon that a test leaves behind is then still our descendant, whatever session it moved to."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _end_descendants() -> None:
    deadline = time.monotonic() + 4
    while _reap() and time.monotonic() < deadline:
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.002)


def _reap() -> bool:
    """Collect the children that have ended, and say whether any is left."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def remove_scratch(folder: Path) -> None:
    """The lock file at its top goes last. If this is cut short, the next run knows the rest by that file."""
    for each in (*(path for path in folder.glob("*/") if not path.is_symlink()), folder):
        remove_tree(each)


def remove_tree(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        # Tests and package caches leave read-only folders.
        subprocess.run(["chmod", "-R", "u+rwX", folder], stderr=subprocess.DEVNULL)
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), socket.socket(fileno=int(sys.argv[2])))
