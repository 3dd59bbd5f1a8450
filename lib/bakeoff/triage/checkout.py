"""The throwaway clone that an agent works in."""

import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bakeoff.git import git
from bakeoff.triage.case import Case

# Asked of the tests' own Python: the folders on its path, and the packages that an editable install's finder maps.
_WHERE_IMPORTS_GO = """
import json, sys
finders = [module for name, module in sys.modules.items() if name.startswith("__editable__")]
mapped = {name: path for finder in finders for name, path in getattr(finder, "MAPPING", {}).items()}
print(json.dumps([sys.path[1:], mapped, [getattr(f, "__module__", "") for f in sys.meta_path]]))
"""


def clone(source: Path, commit: str, target: Path) -> Iterator[str]:
    """Yields what the user should know. Only the commit's own history is copied: a later fix would be a hint."""
    git(target, "init", "--quiet", "--template=", "--initial-branch=ci")
    fetch = ("fetch", "--quiet", "--keep", "--update-shallow", "--update-head-ok", "--no-recurse-submodules")
    git(target, *fetch, "--no-write-fetch-head", str(source), f"{commit}:refs/heads/ci")
    git(target, "read-tree", "--reset", "-u", "ci")
    if (target / ".git" / "shallow").exists():
        yield "The repository is a shallow clone, so the commit at fault may be missing from its history."
    if (target / ".gitmodules").exists():
        for entry in git(target, "ls-files", "--stage", "-z").split("\0"):
            if entry.startswith("160000 "):
                yield from _submodule(source, target, entry.split()[1], entry.partition("\t")[2])


def _submodule(source: Path, target: Path, commit: str, path: str) -> Iterator[str]:
    with suppress(subprocess.CalledProcessError):
        if (source / path / ".git").exists():
            git(source / path, "cat-file", "-e", commit)
            yield from clone(source / path, commit, target / path)
            return
    yield f"The submodule {path} is empty in the clone: run `git submodule update --init` in the repository."


def has_uncommitted_changes(repo: Path) -> bool:
    with suppress(subprocess.CalledProcessError):
        return bool(git(repo, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no"))
    return False


def import_from_clone(case: Case, target: Path, environment: dict[str, str]) -> Iterator[str]:
    """An editable install points at the user's working tree, so put the clone's copy of it first on PYTHONPATH."""
    python = _python_of(case.test_command, environment["PATH"])
    if python is None:
        return
    try:
        asked = [python, "-c", _WHERE_IMPORTS_GO]
        printed = subprocess.run(asked, env=environment, cwd=environment["HOME"], capture_output=True, timeout=30)
        folders, mapped, finders = json.loads(printed.stdout)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return
    folders += [str(Path(path).parent) for path in mapped.values()]
    inside = [path.relative_to(case.repo) for f in folders if (path := Path(f).resolve()).is_relative_to(case.repo)]
    # A virtual environment inside the repository is on the path too, but it is not in the clone.
    if redirected := [str(target / path) for path in dict.fromkeys(inside) if (target / path).is_dir()]:
        environment["PYTHONPATH"] = os.pathsep.join(redirected)
        yield "The project is installed in editable mode, so PYTHONPATH makes the tests import the clone."
    renamed = any(Path(p).stem != name and Path(p).resolve().is_relative_to(case.repo) for name, p in mapped.items())
    if renamed or any("editable" in finder and not finder.startswith("__editable__") for finder in finders):
        yield (
            "An editable install uses an import hook that can't be redirected, so the tests may import your working "
            "tree and not the clone. Install the clone with --setup-command, or use --in-place."
        )


def _python_of(test_command: str, path: str) -> str | None:
    """The Python beside the command's program, such as the one beside `pytest`; or else the first on PATH."""
    with suppress(ValueError, StopIteration):
        program = shutil.which(next(word for word in shlex.split(test_command) if "=" not in word), path=path)
        if program and Path(program).is_absolute() and Path(program).name.startswith("py"):
            path = os.pathsep.join([str(Path(program).parent), path])
    return shutil.which("python", path=path) or shutil.which("python3", path=path)
