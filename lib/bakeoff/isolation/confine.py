"""From a workspace to the place in which a repository's code runs."""

import os
import shlex
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from bakeoff.core.errors import InputError
from bakeoff.core.sdk import Confinement
from bakeoff.core.withholding import withheld
from bakeoff.isolation import sandbox, toolchains
from bakeoff.isolation.workspace import PROXIES, Workspace

# The sandbox has no network, so a proxy could only give its password away; and one SDK's proxy ends the whole
# command when a single test asks it for a host.
_NO_PROXY = """for name in $(env | grep -iE '^[a-z_]*_proxy=' | cut -d= -f1); do unset "$name"; done"""
#: Told that there is no network, these tools use what they have, and do not retry for minutes.
OFFLINE = {
    "CARGO_NET_OFFLINE": "true",
    "GOPROXY": "off",
    "UV_OFFLINE": "1",
    "npm_config_offline": "true",
    "GIT_LFS_SKIP_SMUDGE": "1",
}


class Enclosure:
    """A home and a temporary folder for the repository's code, apart from the SDK's, whose files it must not touch."""

    def __init__(self, workspace: Workspace, checkout: Path, secrets: Iterable[str], caches: bool) -> None:
        """`checkout` is the caller's repository. `secrets` names the variables that an SDK holds its key in."""
        self.workspace, self._secrets = workspace, tuple(secrets)
        self._private = [*toolchains.homes(), checkout]
        self._own = workspace.root / "t"
        home, temporary = self._own / "home", self._own / "tmp"
        path = workspace.environment["PATH"]
        lent = toolchains.of_caller(path, checkout, caches)
        #: Add to these before asking for the `confinement`.
        self.folders, self.closed = lent.folders, [*lent.closed, *toolchains.system_secrets()]
        self.variables = lent.variables | {"PATH": path, "HOME": str(home), "TMPDIR": str(temporary)}
        self.variables["GIT_CONFIG_NOSYSTEM"] = "1"
        #: A path that is made to lead to the clone, since built files and scripts hold the checkout's own.
        self.alias: Path | None = None
        for folder in (home, temporary):
            folder.mkdir(parents=True)
        for name, target in lent.links.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).symlink_to(target)
        # An SDK starts git and its sandbox by name, so its own PATH holds no folder that the tests can write to.
        entries = filter(os.path.isabs, path.split(os.pathsep))
        safe = (entry for entry in entries if not Path(entry).resolve().is_relative_to(workspace.repo))
        workspace.environment["PATH"] = os.pathsep.join(safe)

    def confinement(self, more: Iterable[Path] = ()) -> Confinement:
        workspace = self.workspace
        startup = workspace.root / sandbox.STARTUP
        startup.parent.mkdir(exist_ok=True)
        if any(workspace.root.is_relative_to(folder) for folder in toolchains.SYSTEM):
            raise InputError("BAKEOFF_SCRATCH is in a system folder, which all tests can read: choose another.")
        writable = [workspace.repo, self._own]
        readable = toolchains.readable([*self.folders, *more], [*self._private, workspace.root])
        # Elsewhere, the folders that a system needs have not been worked out.
        readable = readable if sys.platform == "linux" else [Path("/")]
        outside = [path for path in toolchains.outermost(readable) if not path.is_relative_to(workspace.repo)]
        shown = [*readable, *writable]
        closed = [*self.closed, *(path for folder in readable for path in withheld(folder))]
        hidden = toolchains.outermost(list(toolchains.hidden([*self._private, *closed], shown)))
        made = Confinement(
            readable=tuple(map(str, (*outside, workspace.inputs, startup.parent))),
            writable=tuple(map(str, writable)),
            hidden=tuple(map(str, hidden)),
            startup=startup,
            shell=None,
            bwrap=sandbox.program(),
        )
        made.startup.write_text(_startup(self.variables | OFFLINE, self._secrets) + self.linking(), encoding="utf-8")
        if sandbox.unavailable():
            return made
        shell = workspace.root / sandbox.SHELL
        shell.write_text(sandbox.shell_script(made, (*self._secrets, *PROXIES)), encoding="utf-8")
        shell.chmod(0o700)
        return replace(made, shell=shell)

    def linking(self) -> str:
        """Each command's sandbox has a blank root of its own. With no sandbox the checkout shows, and is left alone."""
        if self.alias is None:
            return ""
        alias, clone = shlex.quote(str(self.alias)), shlex.quote(str(self.workspace.repo))
        link = f"find {clone} -mindepth 1 -maxdepth 1 -exec ln -s -t {alias} {{}} +"
        return f"[ -e {alias}/.git ] || {{ mkdir -p {alias} && {link}; }} 2>/dev/null || true\n"


def _startup(variables: Mapping[str, str], secrets: Iterable[str]) -> str:
    exports = [f"export {name}={shlex.quote(value)}" for name, value in variables.items()]
    unset = " ".join(["unset BASH_ENV ZDOTDIR", *secrets])
    return "\n".join([unset, _NO_PROXY, *exports, "[ -d /tmp ] || mkdir /tmp 2>/dev/null", ""])
