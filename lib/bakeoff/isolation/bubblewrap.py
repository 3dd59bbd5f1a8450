"""The command line of a sandbox. Two starters hold these very lines, so this file imports nothing of bakeoff's."""

import os
import shutil
import sys
from pathlib import Path
from typing import Any

# With processes of its own, a command can't read a key from another's /proc/PID/environ.
APART = ("--unshare-user", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL", "--die-with-parent", "--new-session")
DEVICES = ("--proc", "/proc", "--dev", "/dev")


def bubblewrap(seen: dict[str, Any], network: bool) -> list[str]:
    """What goes before a program, which then sees only these folders. `seen` may name the `bwrap` to use."""
    # It is not looked for on PATH, which may lead into the repository.
    if not (program := seen.get("bwrap") or shutil.which("bwrap", path="/usr/local/bin:/usr/bin:/bin")):
        sys.exit("No command is run without a sandbox: install the package bubblewrap.")
    # With systemd, this is a link to a file in /run.
    resolver = [os.path.realpath("/etc/resolv.conf")] if network else []
    mounts = [("--ro-bind-try", path, path) for path in (*seen["readable"], *resolver)]
    mounts += [("--bind", path, path) for path in seen["writable"]]
    covers = [("--tmpfs", path) if Path(path).is_dir() else ("--ro-bind", os.devnull, path) for path in seen["hidden"]]
    outermost_first = sorted([*mounts, *covers], key=lambda mount: len(Path(mount[-1]).parts))
    words = [program, *APART, *DEVICES, "--tmpfs", "/tmp", *(() if network else ("--unshare-net",))]
    return [*words, *(word for mount in outermost_first for word in mount)]
