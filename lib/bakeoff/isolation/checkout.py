"""The throwaway clone that a repository's code runs in."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bakeoff.core.git import git, git_pipe
from bakeoff.isolation.workspace import network

#: For a partial clone, the files of this many commits are fetched: enough to bisect, and not a whole monorepo.
_COMMITS_FETCHED = 200
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\n")
_LFS_POINTER_BYTES = 1024


@dataclass(frozen=True)
class Gap:
    """Something that CI had and the clone lacks, with its cure."""

    text: str
    #: Files are missing, and not just history.
    can_break_tests: bool = True


def clone(source: Path, commit: str, target: Path, commits: int = _COMMITS_FETCHED) -> Iterator[Gap]:
    """Only the commit's own history is copied, with the tags in it: a later fix would be a hint."""
    store, objects = git(source, "rev-parse", "--git-common-dir", "--show-object-format").splitlines()
    git(target, "init", "--quiet", "--template=", "--initial-branch=ci", f"--object-format={objects}")
    # Not `git fetch`, which a partial clone can't serve.
    tags = git(source, "for-each-ref", f"--merged={commit}", "--format=%(objectname) %(refname)", "refs/tags")
    tips = "".join(f"{tip}\n" for tip in (commit, *(line.split()[0] for line in tags.splitlines()))).encode()
    present = git(source, "rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--stdin", stdin=tips)
    pack = ("pack-objects", "--quiet", "--stdout", "--delta-base-offset")
    git_pipe(source, pack, present, target, ("index-pack", "--stdin"))
    if (source / store / "shallow").is_file():
        ends = set((source / store / "shallow").read_text(errors="replace").split())
        if ends := ends.intersection(git(source, "rev-list", commit).split()):
            (target / ".git/shallow").write_text("".join(f"{end}\n" for end in sorted(ends)))
            yield Gap("The repository is a shallow clone, so the commit at fault may be missing from it.", False)
    (target / ".git/packed-refs").write_text(tags, encoding="utf-8")
    git(target, "update-ref", "refs/heads/ci", commit)
    yield from _fill_in_partial_clone(source, target, commits)
    git(target, "read-tree", "--reset", "-u", "ci")
    yield from _large_files(source / store / "lfs/objects", target)
    for path, pinned in _links(target).items():
        yield from _submodule(source, target, pinned, path)


def _links(repo: Path) -> dict[str, str]:
    """The commit of each submodule, by its path."""
    entries = git(repo, "ls-files", "--stage", "-z").split("\0") if (repo / ".gitmodules").exists() else []
    return {entry.partition("\t")[2]: entry.split()[1] for entry in entries if entry.startswith("160000 ")}


def submodules(clone: Path) -> Iterator[Path]:
    """Those that are not empty, at any depth."""
    for path in _links(clone):
        if (clone / path / ".git").is_dir():
            yield Path(path)
            yield from (path / below for below in submodules(clone / path))


def _fill_in_partial_clone(source: Path, target: Path, commits: int) -> Iterator[Gap]:
    """From the remote that promised the files, and with none of the caller's git settings."""
    try:
        promisor = git(source, "config", "--local", "--get-regexp", r"^remote\..*\.promisor$", "true").split()[0]
    except subprocess.CalledProcessError:
        return
    reach = network(None) | {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh", "GIT_SSH_COMMAND": "ssh -oBatchMode=yes"}
    fetch = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags", "--no-write-fetch-head")

    def missing() -> list[str]:
        listed = git(target, "rev-list", "--objects", "--missing=print", f"--max-count={commits}", "ci")
        return [line[1:] for line in listed.splitlines() if line.startswith("?")]

    with suppress(subprocess.CalledProcessError):
        url = git(source, "config", "--local", promisor.removesuffix("promisor") + "url").strip()
        if wanted := missing():
            git(target, *fetch, "--stdin", "--", url, env=reach, stdin="\n".join(wanted).encode())
    if missing():
        cure = "run `git fetch --refetch --no-filter` in it"
        yield Gap(f"The repository is a partial clone, and its older files could not be fetched: {cure}.", False)


def _large_files(store: Path, target: Path) -> Iterator[Gap]:
    """Git LFS files, straight from the caller's store: its filter would be a program that the repository configures."""
    restored, missing = [], []
    for name in filter(None, git(target, "ls-files", "-z", ":(attr:filter=lfs)").split("\0")):
        path = target / name
        if path.is_symlink() or not path.is_file() or path.stat().st_size > _LFS_POINTER_BYTES:
            continue
        if pointer := _LFS_POINTER.match(path.read_bytes()):
            digest = pointer[1].decode()
            if _holds(content := store / digest[:2] / digest[2:4] / digest, digest):
                shutil.copyfile(content, path)
                restored.append(name)
            else:
                missing.append(name)
    if restored:
        git(target, "update-index", "--assume-unchanged", "-z", "--stdin", stdin="\0".join(restored).encode())
    if missing:
        more = f" and {len(missing) - 1} more" if len(missing) > 1 else ""
        yield Gap(f"Git LFS has not fetched {missing[0]}{more}: run `git lfs fetch --all` in the repository.")


def _holds(path: Path, digest: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == digest


def _submodule(source: Path, target: Path, commit: str, path: str) -> Iterator[Gap]:
    with suppress(subprocess.CalledProcessError):
        if os.path.lexists(source / path / ".git"):
            git(source / path, "cat-file", "-e", commit)
            yield from clone(source / path, commit, target / path, commits=1)
            return
    yield Gap(f"The submodule {path} is empty in the clone: run `git submodule update --init` in the repository.")


def uncommitted(repo: Path) -> list[str]:
    """The tracked files that differ from HEAD. A bare repository has none."""
    with suppress(subprocess.CalledProcessError):
        status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules")
        return [entry[3:] for entry in git(repo, "--no-optional-locks", *status).split("\0") if entry]
    return []
