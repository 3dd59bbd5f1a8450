"""One run's throwaway folders, and the environment that is built for it from an allowlist."""

import os
import re
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

from bakeoff.core import registry
from bakeoff.core.command import Command
from bakeoff.core.errors import InputError
from bakeoff.core.sdk import Sdk, pick
from bakeoff.isolation import scratch
from bakeoff.isolation.host import remove_tree

_LOCALE = ("LANG", "LC_ALL", "LC_CTYPE", "TZ")
PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy")
CERTIFICATES = (
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "PIP_CERT",
)
#: For our own test projects. Plugins that happen to be installed are no part of them, and the search for unraisable
#: exceptions is a quarter of such a short run.
PLAIN_PYTEST = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "-p no:unraisableexception"}


class Workspace:
    """`repo`, a fresh `home` and `tmp`, `inputs` for the CI log, and `outside`, which no sandbox should open up."""

    def __init__(self, own_python: bool = True) -> None:
        """`own_python` puts this environment's Python first on PATH; otherwise the user's PATH decides."""
        self.root = Path(tempfile.mkdtemp(dir=scratch.folder(), prefix=""))
        self.repo = self.root / "repo"
        self.home, self.tmp, self.inputs, self.outside = (self.root / n for n in ("home", "tmp", "inputs", "outside"))
        for folder in (self.repo, self.home, self.tmp, self.inputs, self.outside):
            folder.mkdir(exist_ok=True)
        ours, theirs = str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)
        #: What every process of the run gets, the test command included.
        self.environment = {
            "LANG": "C.UTF-8",
            **pick(os.environ, *_LOCALE),
            "PATH": os.pathsep.join([ours, theirs] if own_python else [theirs, ours]),
            "HOME": str(self.home),
            "TMPDIR": str(self.tmp),
        }

    @property
    def placeholders(self) -> dict[str, str]:
        """Names that options and records use in place of this machine's paths."""
        return {
            "<workspace>": str(self.repo),
            "<home>": str(self.home),
            "<inputs>": str(self.inputs),
            "<outside>": str(self.outside),
            "<scratch>": str(self.root),
            "<python>": sys.executable,
        }

    def expand(self, text: str) -> str:
        for name, path in self.placeholders.items():
            text = text.replace(name, path)
        # As Claude names a project's folder of memories.
        return text.replace("<workspace-as-name>", re.sub("[^A-Za-z0-9]", "-", str(self.repo)))

    def write(self, files: Mapping[str, str]) -> None:
        """A path or a text may hold placeholders. A text that starts with `#!` becomes a program."""
        for name, text in files.items():
            path = Path(self.expand(name))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(self.expand(text), encoding="utf-8")
            if text.startswith("#!"):
                path.chmod(0o755)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        remove_tree(self.root)


def network(offline_url: str | None) -> dict[str, str]:
    """Offline, everything but loopback goes to our refusing proxy. Live, the caller's proxy and CA settings apply."""
    if offline_url is None:
        return pick(os.environ, *PROXIES, "NO_PROXY", "no_proxy", *CERTIFICATES)
    return dict.fromkeys(PROXIES, offline_url) | dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1,localhost")


def sdk_variables() -> list[str]:
    """The names that an SDK is given and no command is: the vendors' keys, and those of a cloud that serves a model."""
    return [name for sdk in registry.known().values() for name in sdk.own_variables(os.environ)]


def _key_names() -> list[str]:
    return [*Command.credentials, *(name for sdk in registry.known().values() for name in sdk.credentials)]


def vendor_keys() -> dict[str, str]:
    """The caller's. A short one is a word for a server that asks for none, and might be found anywhere."""
    return {name: key for name, key in pick(os.environ, *_key_names()).items() if len(key) >= 20}


def passed_variables(names: Iterable[str]) -> dict[str, str]:
    """The variables named with `--env`, less those that are an SDK's alone."""
    for name in names:
        if name in _key_names() or any(key in os.environ.get(name, "") for key in vendor_keys().values()):
            raise InputError(f"Leave {name} out of --env: it holds a model's key, and the tests must not see it.")
        if name not in os.environ:
            raise InputError(f"--env takes the name of a variable that is set, and {name.partition('=')[0]} is not.")
    return {name: os.environ[name] for name in names if name not in sdk_variables()}


def require_credentials(sdks: Iterable[Sdk], model: str | None = None) -> None:
    for sdk in sdks:
        if missing := sdk.missing_for_live(os.environ, model):
            raise InputError(f"A live run of {sdk.name} needs {missing}: set it, or leave live mode off.")
