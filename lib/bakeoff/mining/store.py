"""A scratch copy of the history, in which commits can be compared and made up. The user's repository is only read."""

import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from bakeoff.core.git import git
from bakeoff.isolation import checkout
from bakeoff.logs.naming import is_test_file

_CODE = re.compile(
    r"\.(pyx?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|rb|php|cs|swift|[ch](pp|c)?|exs?|erl|hs|ml|lua|dart|sh|sql)"
)
_BUILD_FILES = ("setup.py", "noxfile.py", "build.rs")
_PROSE = re.compile(r".*\.(md|rst|adoc)|(change|news|history|release|readme)[\w-]*(\.txt)?", re.IGNORECASE)
_PROSE_FOLDERS = re.compile(r"docs?|\.changeset|changelog(\.d)?|changes|news(fragments)?|releasenotes")
#: One date for all, so that a made-up commit has the same id each time and its date says nothing.
_DATES = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2000-01-01T00:00:00Z")


@dataclass(frozen=True)
class Change:
    """The files that differ between two commits, by kind."""

    tests: list[str]
    code: list[str]
    prose: list[str]
    other: list[str]
    adds_code: bool


class Store:
    def __init__(self, repo: Path, head: str, folder: Path, commits: int) -> None:
        self.folder = folder
        self.gaps = list(checkout.clone(repo, head, folder, commits))

    def git(self, *arguments: str, stdin: str = "") -> str:
        return git(self.folder, "--literal-pathspecs", *arguments, env=_DATES, stdin=stdin.encode()).strip("\n")

    def parents(self, commit: str) -> list[str]:
        return self.git("rev-parse", f"{commit}^@").split()

    def change(self, old: str, new: str) -> Change:
        listed = self.git("diff-tree", "-r", "-z", "--no-renames", "--name-status", old, new).split("\0")
        kinds: dict[str, list[str]] = {"tests": [], "code": [], "prose": [], "other": []}
        statuses = dict(zip(listed[1::2], listed[::2], strict=False))
        for name in statuses:
            kinds[_kind(name)].append(name)
        return Change(**kinds, adds_code=any(statuses[name] == "A" for name in kinds["code"]))

    def with_files(self, tree: str, files: Sequence[str], source: str) -> str:
        """The tree, with these files as `source` has them, or lacks them."""
        self.git("read-tree", tree)
        if files:
            self.git("update-index", "--force-remove", "-z", "--stdin", stdin="\0".join(files))
            self.git("update-index", "-z", "--index-info", stdin=self.git("ls-tree", "-r", "-z", source, "--", *files))
        return self.git("write-tree")

    def undone(self, tree: str, files: Sequence[str], old: str, new: str) -> str | None:
        """The tree without what `new` did to these files, or None if later changes are in the way."""
        patch = self.folder / ".git/undo.patch"
        self.git("diff-tree", "-r", "-p", "--binary", f"--output={patch}", new, old, "--", *files)
        self.git("read-tree", tree)
        try:
            self.git("apply", "--cached", str(patch))
        except subprocess.CalledProcessError:
            return None
        return self.git("write-tree")

    def commit(self, tree: str, message: str, parent: str | None = None) -> str:
        return self.git("commit-tree", tree, "-m", message, *(("-p", parent) if parent else ()))


def _kind(name: str) -> str:
    path = PurePosixPath(name)
    if is_test_file(name):
        return "tests"
    if _CODE.fullmatch(path.suffix) and path.name not in _BUILD_FILES:
        return "code"
    in_prose_folder = any(map(_PROSE_FOLDERS.fullmatch, path.parts[:-1]))
    return "prose" if in_prose_folder or _PROSE.fullmatch(path.name) else "other"
