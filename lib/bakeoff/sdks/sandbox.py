"""Try a sandbox before paying for a run, because a model keeps talking when every command fails."""

import re
import subprocess
import tempfile
from functools import cache

#: What the programs that set a sandbox up print in place of a command's output.
START_ERROR = re.compile(r"^(bwrap|apply-seccomp|sandbox-exec): .*", re.MULTILINE)
USER_NAMESPACES = (
    "allow unprivileged user namespaces (on Ubuntu 24.04: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`)"
)


@cache
def start_failure(command: tuple[str, ...], path: str) -> str | None:
    """Why `command`, which runs `true` in a sandbox, fails with this PATH."""
    with tempfile.TemporaryDirectory() as home:
        try:
            done = subprocess.run(
                command,
                env={"PATH": path, "HOME": home},
                cwd=home,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=30,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"the sandbox cannot start ({type(error).__name__}): {USER_NAMESPACES}"
    if done.returncode == 0:
        return None
    last_line = (done.stderr.strip().splitlines() or [f"exit {done.returncode}"])[-1]
    return f"the sandbox cannot start ({last_line}): {USER_NAMESPACES}"
