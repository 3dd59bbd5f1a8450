"""What lets someone else's program start in a fence: its toolchain, and a model at our address."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from bakeoff.core import registry
from bakeoff.core.sdk import DUMMY_KEY
from bakeoff.isolation import toolchains
from bakeoff.isolation.no_route import RESOLVER
from bakeoff.isolation.sandbox import Mount
from bakeoff.isolation.workspace import network

#: No SDK of the comparison speaks Gemini's wire, so none gives its variables.
_GEMINI_KEYS = ("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY")
_UV_STORES = ("archive", "environments", "wheels", "simple")


def model_variables(url: str, home: Path) -> dict[str, str]:
    """Those by which the vendors' clients find `url`, with a dummy key. It is their proxy too."""
    variables = {"GOOGLE_GEMINI_BASE_URL": url} | dict.fromkeys(_GEMINI_KEYS, DUMMY_KEY)
    for sdk in (sdk for sdk in registry.sdks().values() if sdk.offline_evidence == "observed"):
        variables |= sdk.redirected(url, home)
    # Node's fetch would otherwise pass the proxy by.
    return variables | network(url) | {"NODE_USE_ENV_PROXY": "1", "CI": "true"}


def toolchain_variables(command: Sequence[str], folder: Path) -> dict[str, str]:
    """What lets a program find its interpreter and its packages, from another folder and with a fresh home."""
    found = toolchains.of_caller("", None, caches=True).variables
    found["UV_CACHE_DIR"] = _uv_cache() if Path(_uv_cache()).is_dir() else str(folder / "uv")
    found |= {"UV_OFFLINE": "1", "npm_config_offline": "true"}
    # A wrapper, such as a script, may start the program with `uv run`.
    if not re.match("python|node|uv", Path(command[0]).name):
        found |= {"UV_PROJECT": str(Path.cwd())} | ({"UV_NO_SYNC": "1"} if Path("pyproject.toml").is_file() else {})
    if any(Path(word).name == "go" for word in command) and Path("go.mod").is_file():
        # Go looks for its module from the working folder, unless a workspace names it.
        version = re.findall(r"(?m)^go .*", Path("go.mod").read_text(encoding="utf-8"))
        (folder / "go.work").write_text("\n".join([*version, f"use {json.dumps(str(Path.cwd()))}\n"]))
        found["GOWORK"] = str(folder / "go.work")
    paths = [*os.environ.get("PYTHONPATH", "").split(os.pathsep), *["."] * ("-m" in command)]
    if absolute := [str(Path(path).absolute()) for path in paths if path]:
        found["PYTHONPATH"] = os.pathsep.join(absolute)
    return found


def in_its_project(command: Sequence[str]) -> list[str]:
    """Tells `uv run` where the program's project is. A variable would send the program's own uses of uv there too."""
    if Path(command[0]).name != "uv" or "run" not in command[1:3]:
        return list(command)
    options = ["--project", str(Path.cwd())] * (not any(word.startswith("--project") for word in command))
    switches = ["--offline", *["--no-sync"] * Path("pyproject.toml").is_file()]
    options += [switch for switch in switches if switch not in command]
    after = command.index("run") + 1
    return [*command[:after], *options, *command[after:]]


def mounts(folder: Path) -> list[Mount]:
    """Our name server, and uv's cache. The files for these are made in the folder."""
    found: list[Mount] = []
    if (uv := Path(_uv_cache())).is_dir():
        # uv writes to its cache even to run what is installed, so it gets an empty one around what it has stored.
        (folder / "uv").mkdir(exist_ok=True)
        stored = (each for kind in _UV_STORES for each in uv.glob(f"{kind}-v*"))
        found += [("--bind", str(folder / "uv"), str(uv)), *(("--ro-bind", str(each), str(each)) for each in stored)]
    if Path("/etc/resolv.conf").exists():
        (folder / "resolv.conf").write_text(RESOLVER)
        found.append(("--ro-bind", str(folder / "resolv.conf"), os.path.realpath("/etc/resolv.conf")))
    return found


def _uv_cache() -> str:
    return os.environ.get("UV_CACHE_DIR") or str(Path.home() / ".cache/uv")
