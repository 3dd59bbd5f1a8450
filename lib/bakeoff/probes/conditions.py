"""What a finding depends on, as one short digest. A stored finding is reused only under the same one."""

import hashlib
import os
import platform
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from bakeoff.core.paths import DATA, PACKAGE
from bakeoff.core.sdk import Sdk
from bakeoff.isolation import sandbox

#: A probe's answer can change with any of the code that runs it, so none of that is told apart.
_CODE = (
    *(PACKAGE / name for name in ("core", "scripted", "isolation", "engine", "lab", "probes", "check", "sdks")),
    *(DATA / name for name in ("check", "triage")),
)
_PROGRAMS = ("bash", "bwrap", "git", "node", "setpriv", "socat")
_VARIABLES = ("BAKEOFF_SCRATCH",)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def of_files(folders: Iterable[Path]) -> str:
    files = ((folder, path) for folder in folders for path in sorted(folder.rglob("*")) if path.is_file())
    return digest([(path.relative_to(top), path.read_bytes()) for top, path in files if path.suffix != ".pyc"])


# A kernel goes on running the code that it imported, whatever has become of the files since.
_IMPORTED = of_files(_CODE)


def conditions(sdk: Sdk) -> str:
    """The SDK's version, the code, the installed packages, and what the machine has or lacks."""
    packages = sorted({found.name for entry in sys.path for found in Path(entry).glob("*.dist-info")})
    programs = [found and (found, Path(found).stat().st_mtime) for found in map(shutil.which, _PROGRAMS)]
    system = platform.system(), platform.release(), platform.machine(), sys.version, os.geteuid() == 0
    sandboxes = sandbox.unavailable(), sdk.sandbox_missing(), sdk.sandbox_broken()
    settings = [os.environ.get(name) for name in _VARIABLES]
    return digest(sdk.name, sdk.version, _IMPORTED, of_files(_CODE), packages, programs, system, sandboxes, settings)
