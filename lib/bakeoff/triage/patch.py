"""A clone's files as git trees, from which a fix's patch is made and taken apart."""

import subprocess
from collections.abc import Mapping, Set
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bakeoff.core.git import git
from bakeoff.isolation.leftovers import reports_among
from bakeoff.isolation.snapshot import CACHE_FILES, CACHES

ABSENT, PLAIN, PROGRAM, LINK, SUBMODULE = "000000", "100644", "100755", "120000", "160000"


@dataclass(frozen=True)
class Entry:
    mode: str
    id: str


#: Each file by its path.
Tree = Mapping[str, Entry]


def changed(old: Tree, new: Tree) -> list[str]:
    """A rename counts under both of its names."""
    return sorted(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))


def with_files(old: Tree, new: Tree, paths: Set[str]) -> Tree:
    """`old` with these paths as they are in `new`, where they may be absent."""
    return {path: old[path] for path in old.keys() - paths} | {path: new[path] for path in new.keys() & paths}


class Store:
    """A git folder of our own, because the clone's config could name a program to run."""

    def __init__(self, repo: Path, folder: Path) -> None:
        """`repo` is a clone, whose objects it reads."""
        self._repo, self._folder = repo, folder
        theirs, kind, self._head = git(
            repo, "rev-parse", "--git-common-dir", "--show-object-format", "HEAD"
        ).splitlines()
        git(folder.parent, "init", "--quiet", "--bare", "--template=", f"--object-format={kind}", str(folder))
        (folder / "objects/info/alternates").write_text(f"{repo / theirs / 'objects'}\n", encoding="utf-8")

    def _git(self, *args: str, stdin: bytes = b"", repo: Path | None = None) -> str:
        repo = repo or self._repo
        return git(repo, *args, env={"GIT_DIR": str(self._folder), "GIT_WORK_TREE": str(repo)}, stdin=stdin)

    def files_in(self, repo: Path) -> Tree:
        """What a clone of the same commit holds now, less what git ignores and what test runners leave."""
        self._git("read-tree", self._head)
        caches = [f":(exclude,glob)**/{name}{below}" for name in (*CACHES, *CACHE_FILES) for below in ("", "/**")]
        tracked, new = (
            _names(self._git("ls-files", "-z", which, "--exclude-standard", "--", ".", *caches, repo=repo))
            for which in ("--cached", "--others")
        )
        plain = [name for name in new if not (repo / name).is_symlink() and (repo / name).is_file()]
        listed = "\0".join(sorted({*tracked, *new} - reports_among(plain, tracked, repo)))
        self._git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed.encode(), repo=repo)
        return self._index()

    def at(self, commit: str) -> Tree:
        self._git("read-tree", commit)
        return self._index()

    def undone(self, commit: str, tree: Tree) -> Tree | None:
        """The tree with the commit reversed, or None if later changes are in the way."""
        patch = self._folder / "undo.patch"
        self._git("diff-tree", "--patch", "--binary", f"--output={patch}", f"{commit}^", commit)
        self._write(tree)
        with suppress(subprocess.CalledProcessError):
            self._git("apply", "--cached", "--reverse", str(patch))
            return self._index()
        return None

    def text(self, entry: Entry | None) -> str:
        return self._git("cat-file", "blob", entry.id) if entry and entry.mode != SUBMODULE else ""

    def file_of(self, text: str, mode: str) -> Entry:
        return Entry(mode, self._git("hash-object", "-w", "--stdin", stdin=text.encode()).strip())

    def naming(self, word: str, tree: Tree) -> list[str]:
        """The files that hold the word."""
        self._write(tree)
        with suppress(subprocess.CalledProcessError):
            return _names(self._git("grep", "--cached", "-lzwF", "-e", word))
        return []

    def write_patch(self, old: Tree, new: Tree, file: Path) -> None:
        """To a file, because a patch must keep bytes that are not UTF-8."""
        self._git("diff-tree", "--patch", "--binary", f"--output={file}", self._write(old), self._write(new))

    def summary(self, old: Tree, new: Tree) -> str:
        return self._git("diff-tree", "--stat", self._write(old), self._write(new))

    def _index(self) -> Tree:
        rows = (row.split("\t", 1) for row in _names(self._git("ls-files", "-z", "--stage")))
        return {path: Entry(*about.split()[:2]) for about, path in rows}

    def _write(self, tree: Tree) -> str:
        self._git("read-tree", "--empty")
        rows = "".join(f"{entry.mode} {entry.id}\t{path}\0" for path, entry in tree.items())
        self._git("update-index", "-z", "--index-info", stdin=rows.encode())
        return self._git("write-tree").strip()


def _names(listed: str) -> list[str]:
    return list(filter(None, listed.split("\0")))
