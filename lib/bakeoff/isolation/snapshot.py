"""The state of a repository, for the side-effects gate.

An agent may have edited its git config, so only plumbing that applies no filter is used.
"""

import hashlib
import re
import stat
from collections.abc import Collection, Iterator
from pathlib import Path

from bakeoff.core.git import git
from bakeoff.isolation.leftovers import reports_among

#: What test runners leave behind, in a repository that has not told git to ignore it.
CACHES = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".nyc_output")
CACHE_FILES = (".coverage", ".coverage.*")
_GIT_STATE = ("HEAD", "config", "config.worktree", "hooks", "info", "commondir", "objects/info/alternates", "shallow")
_STAGED = re.compile(r"\d{6} \w+ \d\t")
_PLAIN_FILE = "file "


def snapshot(repo: Path) -> dict[str, str]:
    """A fingerprint for each file that git does not ignore, for the index, and for refs, hooks and config."""
    return dict(_entries(repo, ""))


def changes(before: dict[str, str], after: dict[str, str]) -> list[str]:
    return sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))


def side_effects(before: dict[str, str], after: dict[str, str], repo: Path, expected: Collection[str]) -> list[str]:
    """The changes, less new test reports and the `expected` names. Nothing under .git is ever excused."""
    changed = changes(before, after)
    in_the_tree = {name for name in changed if ".git" not in name.split("/")}
    new = [name for name in in_the_tree if name not in before and after[name].startswith(_PLAIN_FILE)]
    tracked = [name for name, value in before.items() if _STAGED.match(value)] if new else []
    excused = in_the_tree.intersection(expected) | reports_among(new, tracked, repo)
    return [name for name in changed if name not in excused]


def _entries(repo: Path, prefix: str) -> Iterator[tuple[str, str]]:
    # A new .gitignore is listed even if it ignores itself, or it could hide any other new file.
    # htmlcov comes with one that does, and is excused, so its files are listed too.
    patterns = [f"--exclude={pattern}" for pattern in ("!.gitignore", "!**/htmlcov/**", *CACHES, *CACHE_FILES)]
    listed = git(repo, "ls-files", "-z", "--stage", "--cached", "--others", "--exclude-standard", *patterns)
    for entry in filter(None, listed.split("\0")):
        staged = _STAGED.match(entry)
        name = entry[staged.end() :] if staged else entry
        yield prefix + name, f"{staged[0] if staged else ''}{_fingerprint(repo / name)}"
        if (repo / name / ".git").exists() and not (repo / name).is_symlink():
            yield from _entries(repo / name, f"{prefix}{name}/")
    # Asked of git, because a ref is the same whether it is packed or has a file of its own.
    for ref in git(repo, "for-each-ref", "--format=%(refname) %(objectname) %(symref)").splitlines():
        name, _, target = ref.partition(" ")
        yield f"{prefix}.git/{name}", target
    own = repo / ".git"
    folders = [own] if own.is_dir() else git(repo, "rev-parse", "--git-dir", "--git-common-dir").splitlines()
    for folder in (repo / folder for folder in folders):
        for part in _GIT_STATE:
            for path in (folder / part, *(folder / part).rglob("*")):
                if path == folder / "info" / "refs":  # Only a copy of the refs, which `git gc` writes.
                    continue
                # An empty file sets nothing, and Claude's sandbox leaves one where it has guarded a missing path.
                if path.is_symlink() or (path.is_file() and path.stat().st_size):
                    yield f"{prefix}.git/{path.relative_to(folder)}", _fingerprint(path)


def _fingerprint(path: Path) -> str:
    try:
        mode = path.lstat().st_mode
        if not stat.S_ISREG(mode):
            return f"link {path.readlink()}" if stat.S_ISLNK(mode) else "not a file"
        with path.open("rb") as file:
            return ("program " if mode & stat.S_IXUSR else _PLAIN_FILE) + hashlib.file_digest(
                file, "sha256"
            ).hexdigest()
    except OSError as error:
        return str(error.strerror)
