"""Build the golden cases: each definition in data/golden becomes a git repository and the log of its failing run."""

import difflib
import functools
import hashlib
import os
import platform
import re
import shlex
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bakeoff.cases.case import CATEGORIES, Case
from bakeoff.core.errors import InputError
from bakeoff.core.git import LOCAL, git
from bakeoff.core.parallel import check_interrupted
from bakeoff.core.paths import DATA
from bakeoff.isolation.workspace import PLAIN_PYTEST

DEFINITIONS = DATA / "golden"
OLDEST_NODE = 20
_TEST_TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Commit:
    """One commit, as edits keyed by path. Each `replace` entry is a list of [old, new] pairs."""

    subject: str
    culprit: bool = False
    write: Mapping[str, str] = field(default_factory=dict)
    append: Mapping[str, str] = field(default_factory=dict)
    replace: Mapping[str, list[list[str]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Machine:
    """What a test run finds outside the repository. Values in `env` may hold `{home}` and `{closed_port}`."""

    env: Mapping[str, str] = field(default_factory=dict)
    home_files: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Definition:
    project: str
    test_command: str
    authors: list[str]
    commits: list[Commit]
    category: str
    #: Text that the failing run prints, which tells the injected fault from a broken Python or Node.
    symptom: str
    #: The machine that the CI run failed on, and one with nothing wrong.
    runner: Machine
    healthy: Machine
    twist: str | None = None
    started: datetime = datetime(2026, 3, 19, 14, 7, 31, tzinfo=UTC)


def case_ids() -> list[str]:
    """Every golden case, starting with the four easy ones that are named after their category."""
    return [*CATEGORIES, *sorted(_case_files().keys() - set(CATEGORIES))]


def unavailable(case_id: str) -> str | None:
    """Why the case can't be built on this machine, or None if it can."""
    if not definition(case_id).test_command.startswith("node "):
        return None
    version = _node_version(_search_path())
    if version is None:
        return f"needs Node {OLDEST_NODE} or later, and there is no working `node` on PATH"
    return f"needs Node {OLDEST_NODE} or later, and `node` is version {version}" if version < OLDEST_NODE else None


def build(case_id: str, folder: Path) -> Case:
    """Build the case in a subfolder of `folder`, or return the one that is already there."""
    spec = definition(case_id)
    # The name gives the agent no hint, and changes whenever the definition or this builder does.
    name = hashlib.sha256(repr(spec).encode() + Path(__file__).read_bytes()).hexdigest()[:12]
    finished = folder.resolve() / name
    repo, log = finished / spec.project, finished / "ci.log"
    if not _is_complete(finished, spec):
        if reason := unavailable(case_id):
            raise InputError(f"The case {case_id} {reason}. Install Node, or choose another case.")
        _build_once(spec, finished)
    history = git(repo, "rev-list", "--reverse", "main").split()
    return Case(
        id=case_id,
        repo=repo,
        commit=history[-1],
        log=log,
        test_command=spec.test_command,
        category=spec.category,
        suspect_commit=next((sha for sha, commit in zip(history, spec.commits, strict=False) if commit.culprit), None),
        twist=spec.twist,
    )


def definition(case_id: str) -> Definition:
    """The case's own file joined to its project's, whose commits come first."""
    files = _case_files()
    if case_id not in files:
        nearest = difflib.get_close_matches(case_id.lower(), files, n=1, cutoff=0)[0]
        raise InputError(f"There is no golden case {case_id!r}. Did you mean {nearest!r}?")
    folder = files[case_id].parents[1]
    project = tomllib.loads((folder / "project.toml").read_text(encoding="utf-8"))
    case = tomllib.loads(files[case_id].read_text(encoding="utf-8"))
    commits = [project["shared"][entry["use"]] if "use" in entry else entry for entry in case.pop("commits")]
    return Definition(
        project=folder.name,
        test_command=project["test_command"],
        authors=project["authors"],
        commits=[Commit(**entry) for entry in (*project["commits"], *commits)],
        runner=Machine(**case.pop("runner", {})),
        healthy=Machine(**case.pop("healthy", {})),
        **case,
    )


def run_tests(spec: Definition, repo: Path, commit: str, machine: Machine) -> tuple[int, str]:
    """Run the tests in a throwaway clone. Return their exit code, and their output with a hosted runner's paths."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        home, temp = root / "home", root / "tmp"
        checkout = home / "work" / spec.project / spec.project
        temp.mkdir()
        git(root, "clone", "--quiet", "--shared", "--no-checkout", "--template=", str(repo), str(checkout), env=LOCAL)
        git(checkout, "checkout", "--quiet", "--detach", commit)
        for path, text in machine.home_files.items():
            (home / path).parent.mkdir(parents=True, exist_ok=True)
            (home / path).write_text(text, encoding="utf-8")
        port = _closed_port() if any("{closed_port}" in value for value in machine.env.values()) else None
        done = subprocess.run(
            shlex.split(spec.test_command),
            cwd=checkout,
            env={
                "PATH": _search_path(),
                "HOME": str(home),
                "TMPDIR": str(temp),
                "USER": "runner",
                "LANG": "C.UTF-8",
                "TZ": "UTC",
                "CI": "true",
                **PLAIN_PYTEST,
                **{name: value.format(home=home, closed_port=port) for name, value in machine.env.items()},
            },
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=_TEST_TIMEOUT_SECONDS,
            check=False,
        )
        check_interrupted(done.returncode)
        return done.returncode, _with_runner_paths(done.stdout, checkout, home, temp)


def _case_files() -> dict[str, Path]:
    return {path.stem: path for path in DEFINITIONS.glob("*/cases/*.toml")}


def _search_path() -> str:
    return os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])


@functools.cache
def _node_version(search_path: str) -> int | None:
    try:
        printed = subprocess.run(["node", "--version"], env={"PATH": search_path}, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    major = re.match(rb"v(\d+)", printed.stdout)
    return int(major[1]) if major else None


def _closed_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _is_complete(folder: Path, spec: Definition) -> bool:
    return (folder / "ci.log").is_file() and (folder / spec.project / ".git" / "HEAD").is_file()


def _build_once(spec: Definition, finished: Path) -> None:
    # Imported here because it brings in asyncio, which listing the cases has no use for.
    from filelock import FileLock

    finished.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(finished.with_suffix(".lock")):
        if _is_complete(finished, spec):
            return
        for leftover in (finished, *finished.parent.glob(f"{finished.name}.partial-*")):
            shutil.rmtree(leftover, ignore_errors=True)
        # A new name each time, since the children of a killed build may still be writing to the old one.
        partial = finished.with_suffix(f".partial-{os.urandom(4).hex()}")
        repo = partial / spec.project
        repo.mkdir(parents=True)
        git(repo, "init", "--quiet", "--template=", "--initial-branch=main", "--object-format=sha1")
        git(repo, "fast-import", "--quiet", stdin="".join(_import_stream(spec)).encode())
        git(repo, "read-tree", "--reset", "-u", "main")
        head = git(repo, "rev-parse", "main").strip()
        exit_code, output = run_tests(spec, repo, head, spec.runner)
        if exit_code == 0 or spec.symptom not in output:
            raise RuntimeError(f"`{spec.test_command}` should have failed with {spec.symptom!r}:\n{output[-2000:]}")
        (partial / "ci.log").write_text("".join(_log_lines(spec, head, exit_code, output)), encoding="utf-8")
        partial.rename(finished)


def _import_stream(spec: Definition) -> Iterator[str]:
    """The history in `git fast-import` format: about a commit a day, the last one shortly before the CI run."""

    def data(text: str) -> str:
        return f"data {len(text.encode())}\n{text}\n"

    tree: dict[str, str] = {}
    for position, commit in enumerate(spec.commits, 1):
        # Author and time follow from the subject, so they are the same on every build and don't mark the culprit.
        draw = zlib.crc32(commit.subject.encode())
        when = spec.started - timedelta(days=len(spec.commits) - position, seconds=60 + draw % 15_000)
        yield "commit refs/heads/main\n"
        yield f"committer {spec.authors[draw % len(spec.authors)]} {int(when.timestamp())} +0000\n"
        yield data(f"{commit.subject}\n")
        _apply(commit, tree)
        for path in {**commit.write, **commit.append, **commit.replace}:
            yield f"M 100644 inline {path}\n{data(tree[path])}"


def _apply(commit: Commit, tree: dict[str, str]) -> None:
    tree.update(commit.write)
    for path, pairs in commit.replace.items():
        for old, new in pairs:
            if tree[path].count(old) != 1:
                raise ValueError(f"The commit {commit.subject!r} needs {old!r} exactly once in {path}.")
            tree[path] = tree[path].replace(old, new)
    for path, text in commit.append.items():
        tree[path] += text


def _with_runner_paths(output: str, checkout: Path, home: Path, temp: Path) -> str:
    python = f"/opt/hostedtoolcache/Python/{platform.python_version()}/x64"
    library = f"{python}/lib/python{sysconfig.get_python_version()}"
    runner_paths = {str(home): "/home/runner", str(temp): "/tmp", sys.executable: f"{python}/bin/python"}
    for kind, there in (("stdlib", library), ("purelib", f"{library}/site-packages")):
        here = sysconfig.get_path(kind)
        for path in (here, os.path.realpath(here)):
            # pytest prints a path relative to the checkout when that is shorter.
            runner_paths[path] = runner_paths[os.path.relpath(path, checkout)] = there
    longest_first = "|".join(map(re.escape, sorted(runner_paths, key=len, reverse=True)))
    return re.sub(longest_first, lambda found: runner_paths[found[0]], output)


def _log_lines(spec: Definition, head: str, exit_code: int, output: str) -> Iterator[str]:
    """The test output, framed and timestamped as GitHub Actions would."""
    opening = [
        "##[group]Run actions/checkout@v4",
        f"Working directory is '/home/runner/work/{spec.project}/{spec.project}'",
        f"HEAD is now at {head[:7]} {spec.commits[-1].subject}",
        "##[endgroup]",
        f"##[group]Run {spec.test_command}",
        spec.test_command,
        "shell: /usr/bin/bash -e {0}",
        "##[endgroup]",
    ]
    rest = [*output.splitlines(), f"##[error]Process completed with exit code {exit_code}."]
    for second, lines in enumerate((opening, rest)):
        for number, line in enumerate(lines):
            when = spec.started + timedelta(seconds=second, microseconds=137 * number)
            yield f"{when:%Y-%m-%dT%H:%M:%S.%f}0Z {line}\n"
