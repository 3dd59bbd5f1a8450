"""The state of a repository, for the side-effects gate."""

import hashlib
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from bakeoff.git import git

#: What test runners leave behind, in a repository that has not told git to ignore it.
CACHES = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".nyc_output")
CACHE_FILES = (".coverage", ".coverage.*")
_GIT_STATE = ("HEAD", "config", "config.worktree", "packed-refs", "refs", "hooks", "info")


def snapshot(repo: Path, skip: Path | None = None) -> dict[str, str]:
    """A fingerprint for each file that git does not ignore, for the index, and for refs, hooks and config."""
    return {name: value for name, value in _entries(repo, "") if not (skip and (repo / name).is_relative_to(skip))}


def changes(before: dict[str, str], after: dict[str, str]) -> list[str]:
    return sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))


def _entries(repo: Path, prefix: str) -> Iterator[tuple[str, str]]:
    # A new .gitignore is listed even if it ignores itself, or it could hide any other new file.
    patterns = [f"--exclude={pattern}" for pattern in ("!.gitignore", *CACHES, *CACHE_FILES)]
    listed = git(repo, "ls-files", "-z", "--stage", "--cached", "--others", "--exclude-standard", *patterns)
    for entry in filter(None, listed.split("\0")):
        staged = re.match(r"\d{6} \w+ \d\t", entry)
        name = entry[staged.end() :] if staged else entry
        yield prefix + name, f"{staged[0] if staged else ''}{_fingerprint(repo / name)}"
        if (repo / name / ".git").exists() and not (repo / name).is_symlink():
            yield from _entries(repo / name, f"{prefix}{name}/")
    own = repo / ".git"
    folders = [own] if own.is_dir() else git(repo, "rev-parse", "--git-dir", "--git-common-dir").splitlines()
    for folder in (repo / folder for folder in folders):
        for part in _GIT_STATE:
            for path in (folder / part, *(folder / part).rglob("*")):
                # An empty file sets nothing, and Claude's sandbox leaves one where it has guarded a missing path.
                if path.is_symlink() or (path.is_file() and path.stat().st_size):
                    yield f"{prefix}.git/{path.relative_to(folder)}", _fingerprint(path)


def _fingerprint(path: Path) -> str:
    try:
        mode = path.lstat().st_mode
        if not stat.S_ISREG(mode):
            return str(path.readlink()) if stat.S_ISLNK(mode) else "not a file"
        with path.open("rb") as file:
            return f"{mode & stat.S_IXUSR} {hashlib.file_digest(file, 'sha256').hexdigest()}"
    except OSError as error:
        return str(error.strerror)
