"""From here on, every starter is the same: a throwaway copy of the checkout, and the command line."""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from string import Template
from typing import Any

import jsonschema

from ..core.masking import mask, masking_relay
from ..core.withholding import ALWAYS_WITHHELD, all_but, withheld
from .triage_task import ALLOWED_HOSTS, PROMPT, SCHEMA, changes_to

MOST_LOG_CHARACTERS = 12_000
# What git does not track is left behind, as it may be a secret, but for these. Add any that your tests need.
DEPENDENCIES = r"node_modules|vendor|_?version\.py|.*\.(egg-info|lock|so)"
# Commands may read these beside a folder on PATH, and nothing else there: a project's own root may have a `bin`.
TOOLCHAIN = ("bin", "lib", "lib64", "libexec", "include", "share", "pyvenv.cfg")
# The variables that both the SDK and commands get. Add any that your tests need.
PASSED = r"PATH|LANG|LC_\w+|TZ|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS"


def folders() -> dict[str, Any]:
    """What commands may see at the least. Add any cache that your tests need."""
    system = [folder for folder in ("/usr", "/bin", "/lib", "/lib64", "/etc", "/opt") if Path(folder).exists()]
    return {"readable": system, "writable": [str(Path.cwd())], "hidden": [], "inputs": [], "startup": os.devnull}


def git(repo: Path, *arguments: str) -> list[str]:
    done = subprocess.run(["git", "-C", repo, *arguments], capture_output=True)
    if done.returncode:
        sys.exit(f"git failed in {repo}. {os.fsdecode(done.stderr).strip()}")
    return [entry for entry in os.fsdecode(done.stdout).removesuffix("\n").split("\0") if entry]


def copy_checkout(repo: Path, copy: Path) -> list[Path]:
    """A clone has none of git's settings, where CI keeps its token. Gives the environments that the copy links to."""
    git(repo, "clone", "--template=", "--no-checkout", "--no-hardlinks", "--dissociate", ".", str(copy))
    untracked = [Path(name) for name in git(repo, "ls-files", "-z", "--others", "--directory")]
    lent = [name for name in untracked if re.fullmatch(DEPENDENCIES, name.name)]
    for name in (*map(Path, git(repo, "ls-files", "-z")), *lent):
        theirs, ours = repo / name, copy / name
        ours.parent.mkdir(parents=True, exist_ok=True)
        if theirs.is_symlink() or theirs.is_file():
            shutil.copy2(theirs, ours, follow_symlinks=False)
        elif (theirs / ".git").exists():
            copy_checkout(theirs, ours)
        elif theirs.is_dir():
            left_out = shutil.ignore_patterns(".git", *ALWAYS_WITHHELD.get(theirs.name, "").split())
            shutil.copytree(theirs, ours, symlinks=True, ignore=left_out)
    on_path = [Path(entry).parent.relative_to(repo) for entry in os.get_exec_path() if repo in Path(entry).parents]
    # A stranger could commit an environment whose links lead anywhere, so only one that was made here counts.
    marks = [name / mark for name in {*untracked, *on_path} for mark in ("pyvenv.cfg", "conda-meta")]
    environments = [mark.parent for mark in marks if (repo / mark).exists() and not (copy / mark).exists()]
    for name in (environment / part for environment in environments for part in TOOLCHAIN):
        if (repo / name).exists() and not os.path.lexists(copy / name):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / name).symlink_to(repo / name)
            lent.append(name)
    (copy / ".git/info").mkdir()
    (copy / ".git/info/exclude").write_text("".join(f"/{name}\n" for name in lent))
    git(copy, "reset", "--quiet")
    return [repo / environment for environment in environments]


def toolchains(programs: list[Path]) -> set[Path]:
    """These folders of programs, and what they need to run."""
    programs = [*programs, *((folder / "python3").resolve().parent for folder in programs)]
    prefixes = {folder.parent for folder in programs} - {Path.home(), Path.home() / ".local"}
    parts = [prefix / part for prefix in prefixes if (prefix / "lib").is_dir() for part in TOOLCHAIN]
    # Go and Java are needed whole.
    whole = [prefix for prefix in prefixes if (prefix / "go.env").exists() or (prefix / "lib/modules").is_file()]
    found = [*programs, *whole, *parts]
    found = [path for path in found if not path.is_symlink() or path.resolve().name in (*TOOLCHAIN, path.name)]
    return {path for path in found if path.exists() and not Path.home().is_relative_to(path)}


def editable(libraries: set[Path], repo: Path) -> list[Path]:
    """The folders of the checkout that Python's editable installs point at."""
    found = []
    for packages in (folder for library in libraries for folder in library.glob("python*/site-packages")):
        found += [Path(line) for file in packages.glob("*.pth") for line in file.read_text("latin-1").splitlines()]
        for finder in packages.glob("__editable__*.py"):
            found += [Path(package).parent for package in re.findall(r"'\w+': '(/.*?)'", finder.read_text())]
    return sorted({path.relative_to(repo) for path in found if path.is_relative_to(repo)})


def move_to_a_copy(repo: Path, folder: Path, scratch: Path) -> dict[str, Any]:
    """Commands get a throwaway copy, so they can leave nothing, such as a hook, for a later step to run."""
    copy = scratch / "repo"
    home, inputs = Path(tempfile.mkdtemp(dir=scratch)), Path(tempfile.mkdtemp(dir=scratch))
    # `uv run` puts this script's own environment first, where the project's tests are not installed.
    path = [Path(entry) for entry in os.get_exec_path() if "/environments-v" not in entry]
    outside = [entry for entry in path if entry.is_absolute() and not entry.is_relative_to(repo)]
    environments = copy_checkout(repo, copy)
    os.chdir(copy / folder.relative_to(repo))
    lent = toolchains([*outside, *(environment / "bin" for environment in environments)])
    readable = {*map(Path, folders()["readable"]), *lent, inputs}
    # The checkout may lie in a folder that is readable, such as /usr/src/app, and so may git's other files.
    settings = git(repo, "config", "-z", "--local", "--includes", "--show-origin", "--name-only", "--list")[::2]
    private = {repo, Path.home(), *(repo / file.removeprefix("file:") for file in settings)}
    private |= {repo / git(repo, "rev-parse", "--git-common-dir")[0]}
    private |= {path for folder in readable for path in withheld(folder)}
    exposed = (path.resolve() for path in private if readable.intersection(path.resolve().parents))
    # An SDK may start a program of its own in its sandbox.
    needed = {path.resolve() for path in (*lent, scratch, Path(sys.prefix, "lib"))}
    hidden = {part for path in exposed for part in all_but(needed, path)}
    path = [moved for entry in path for moved in (Path(str(entry).replace(str(repo), str(copy), 1)), entry)]
    # The relative ones serve any further copy in which the model bisects.
    imports = [base / source for base in (Path(), copy) for source in editable(lent, repo)]
    variables = {"HOME": [home], "TMPDIR": [home], "PATH": path, "PYTHONPATH": imports}
    lines = [f"export {name}={shlex.quote(':'.join(map(str, values)))}" for name, values in variables.items()]
    # With no network, uv could not bring an environment up to date, and a proxy could only give its password away.
    offline = ["export UV_NO_SYNC=1", "unset {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY"]
    # permissions.tests-can-listen: a test's own server is not behind the sandbox's proxy.
    online = ["export {no_proxy,NO_PROXY}=localhost,127.0.0.1,::1"]
    (inputs / ".zshenv").write_text("\n".join([*lines, *(online if ALLOWED_HOSTS else offline), ""]))
    # The SDK starts git and its sandbox by name, so its own PATH must not lead into the repository.
    os.environ["PATH"] = os.pathsep.join(map(str, outside))
    return {
        "readable": sorted(str(path) for path in readable if (readable - lent).isdisjoint(path.parents)),
        "writable": [str(copy), str(home)],
        "hidden": sorted(str(path) for path in hidden if hidden.isdisjoint(path.parents)),
        "inputs": [str(inputs)],
        "startup": str(inputs / ".zshenv"),
    }


def command_line(
    triage: Callable[[str, dict[str, Any]], object], kept: str, endpoint: tuple[str, str] | None = None
) -> None:
    """`kept` matches the SDK's own variables. `endpoint` is the one that has the model's address, and its default."""
    parser = argparse.ArgumentParser(description="Run the agent on a checkout, and print its report as JSON.")
    # Each $name in the prompt is an argument. The excerpt is made from the log.
    named = ("log" if name == "excerpt" else name for name in Template(PROMPT).get_identifiers())
    for name in dict.fromkeys(["repo", *named]):
        parser.add_argument(f"--{name.replace('_', '-')}", required=True)
    given = vars(parser.parse_args())
    keys = (value for name, value in os.environ.items() if re.search("(KEY|TOKEN|SECRET|PASSWORD)$", name))
    hide = partial(mask, values=tuple(key for key in keys if len(key) >= 8))
    try:
        text = hide(Path(given.get("log", os.devnull)).read_text("utf-8", errors="replace"))
    except OSError as error:
        parser.error(f"the log can't be read: {error}")
    # The SDK hands its whole environment on, so keep only what is needed.
    for name in [name for name in os.environ if not re.fullmatch(f"HOME|{PASSED}|{kept}", name, re.IGNORECASE)]:
        del os.environ[name]
    # A short path, because sockets are made in it.
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch, ExitStack() as stack:
        repo = Path(*git(folder := Path(given["repo"]).resolve(), "rev-parse", "--show-toplevel"))
        seen = move_to_a_copy(repo, folder, Path(scratch).resolve())
        keep_changes = changes_to(repo, Path(seen["writable"][0]))
        log = Path(seen["inputs"][0], "ci.log")
        log.write_text(text, "utf-8")
        # sessions.user-settings-stay-out
        os.environ.update(HOME=tempfile.mkdtemp(dir=scratch), TMPDIR=tempfile.mkdtemp(dir=scratch))
        if endpoint:
            name, default = endpoint
            os.environ[name] = stack.enter_context(masking_relay(os.environ.get(name) or default, hide))
            direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
            os.environ.update(dict.fromkeys(("no_proxy", "NO_PROXY"), ",".join(filter(None, ("127.0.0.1", direct)))))
        values = given | {"log": log, "excerpt": text[-MOST_LOG_CHARACTERS:]}
        report = triage(Template(PROMPT).safe_substitute(values), seen)
        # tools.schema-enforced, tools.no-report-is-an-error
        if fault := jsonschema.exceptions.best_match(jsonschema.Draft202012Validator(SCHEMA or {}).iter_errors(report)):
            sys.exit(f"There is no valid report: {fault.message}")
        keep_changes()
    print(hide(json.dumps(report, indent=1)))
