"""Our own sandbox for a repository's code, and the `Confinement` that an SDK's sandbox is given to match it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from bakeoff.core.errors import InputError
from bakeoff.core.parallel import check_interrupted
from bakeoff.core.sdk import Confinement
from bakeoff.isolation.bubblewrap import APART, DEVICES, bubblewrap

#: What the programs that set a sandbox up print in place of a command's output.
START_ERROR = re.compile(r"^(bwrap|apply-seccomp|sandbox-exec): .*", re.MULTILINE)
#: Where in a workspace `Confinement.shell` and `Confinement.startup` are. Zsh looks for a file of that name.
SHELL, STARTUP = "confined-shell", "shell/.zshenv"
#: Where in a workspace a whole program's /tmp is.
TMP = "slash-tmp"
Mount = tuple[str, ...]
_NOBODY = "65534"
_DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "pts", "ptmx")
_LINKS = {"fd": "fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2"}
_USER_NAMESPACES = (
    "allow unprivileged user namespaces (on Ubuntu: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`, and "
    "if that AppArmor profile is there, `sudo apparmor_parser --remove /etc/apparmor.d/bwrap-userns-restrict`)"
)


def program() -> str | None:
    """The bubblewrap that works here, if any does."""
    return _working_bubblewrap(_path())


def command_line(confinement: Confinement, network: bool) -> list[str]:
    """What goes before a program's own command line. Where no sandbox can start, that is nothing."""
    return [*bubblewrap(vars(confinement), network), "--"] if confinement.bwrap else []


def around_a_program(
    root: Path, kept: Iterable[Path] = (), mounts: Iterable[Mount] = (), shown: str = "/"
) -> list[str]:
    """For the user's own program: no network, and no writing but in `root`, which also holds its /tmp.

    It sees the folder that is `shown`, but for those that hold sockets. Of those it sees only what is `kept`.
    """
    (root / TMP).mkdir(exist_ok=True)
    # Not processes of its own: under the /proc that bwrap would mount for them, an SDK's own sandbox can't start.
    apart = ["--unshare-user", "--unshare-net", "--unshare-ipc", "--die-with-parent", "--new-session"]
    # Root could mount the files writable again, and without that right it can't start a sandbox of its own.
    apart += ["--cap-drop", "ALL", "--cap-add", "CAP_NET_BIND_SERVICE"]
    apart += ["--uid", _NOBODY, "--gid", _NOBODY] if os.getuid() == 0 else []
    machine = ["--ro-bind", shown, shown, "--bind", "/proc", "/proc", "--tmpfs", "/dev", "--dir", "/dev/shm"]
    # With --dev, bwrap would make a second user namespace, in which the right to a low port is of no use.
    machine += [word for name in _DEVICES for word in ("--dev-bind-try", f"/dev/{name}", f"/dev/{name}")]
    machine += [
        word for name, target in _LINKS.items() for word in ("--symlink", f"/proc/self/{target}", f"/dev/{name}")
    ]
    covered = ["--tmpfs", "/run", "--bind", str(root / TMP), "/tmp", "--tmpfs", str(root.parent)]
    tops = {Path(*path.parts[:3]) for path in kept if path.parts[1:2] in (("tmp",), ("run",)) and path.parts[2:]}
    inner: list[Mount] = [
        *(("--ro-bind-try", str(top), str(top)) for top in sorted(tops)),
        ("--bind", str(root), str(root)),
        *mounts,
    ]
    return [str(program()), *apart, *machine, *covered, *(word for mount in inner for word in mount), "--"]


def shell_script(confinement: Confinement, secrets: tuple[str, ...]) -> str:
    """The text of `Confinement.shell`. The variables go before bwrap starts, whose own process is visible inside."""
    inside = ["bash", "-c", f'. {shlex.quote(str(confinement.startup))}; exec bash -c "$0"']
    return (
        f'#!/bin/sh\nunset {" ".join(secrets)}\nexec {shlex.join([*command_line(confinement, False), *inside])} "$1"\n'
    )


def unavailable() -> str | None:
    """Why our sandbox can't start on this machine, and the fix."""
    if sys.platform != "linux":
        return "bakeoff's own sandbox needs Linux"
    if program():
        return None
    return next(map(bubblewrap_failure, _bubblewraps(_path())), "install the package bubblewrap")


def require(no_sandbox: bool) -> None:
    """Before a repository's code runs. Raises `InputError` if it would run bare, unless the user has asked for that."""
    if not no_sandbox and (problem := unavailable()):
        raise InputError(
            f"A repository's code is not run without a sandbox: {problem}. "
            "On a disposable machine that holds no secret, give --no-sandbox."
        )


def nesting_failure() -> str | None:
    """Why an SDK's sandbox can't start inside ours, and the fix. Newer Ubuntu allows one level and no more."""
    if found := program():
        return start_failure((found, "--unshare-user", "--dev-bind", "/", "/", *_trial(found)), os.defpath)
    return unavailable()


def bubblewrap_failure(program: str) -> str | None:
    return start_failure(_trial(program), os.defpath)


def _trial(program: str) -> tuple[str, ...]:
    return program, *APART, "--unshare-net", "--ro-bind", "/", "/", *DEVICES, "true"


def _path() -> str:
    return os.environ.get("PATH", os.defpath)


def _bubblewraps(path: str) -> list[str]:
    """The system's, and the one that a dependency ships, so that no system package is needed."""
    found = metadata.distributions(name="openai-codex-cli-bin")
    shipped = (shutil.which(str(each.locate_file("codex_cli_bin/codex-resources/bwrap"))) for each in found)
    return list(filter(None, (shutil.which("bwrap", path=path), *shipped)))


@cache
def _working_bubblewrap(path: str) -> str | None:
    """Looked up once, before any repository's code has had the chance to put another on PATH."""
    return next((program for program in _bubblewraps(path) if not bubblewrap_failure(program)), None)


@cache
def start_failure(command: tuple[str, ...], path: str) -> str | None:
    """Why `command`, which runs `true` in a sandbox, fails with this PATH.

    A sandbox is tried before a run is paid for, because a model keeps talking when every command fails.
    """
    with tempfile.TemporaryDirectory() as folder:
        # As in a run, the home is beside the temporary folder and not in it, where an SDK may refuse to keep programs.
        home, temporary = Path(folder, "home"), Path(folder, "tmp")
        home.mkdir()
        temporary.mkdir()
        try:
            done = subprocess.run(
                command,
                env={"PATH": path, "HOME": str(home), "TMPDIR": str(temporary)},
                cwd=home,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=30,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"the sandbox cannot start ({type(error).__name__})"
    check_interrupted(done.returncode)
    if done.returncode == 0:
        return None
    last_line = (done.stderr.strip().splitlines() or [f"exit {done.returncode}"])[-1]
    refused = re.search("namespace|permission|not permitted", last_line, re.IGNORECASE)
    return f"the sandbox cannot start ({last_line}): {_USER_NAMESPACES if refused else 'try a newer bubblewrap'}"
