"""For `--in-place`: what a checkout has beyond its commit, copied into a clone. The checkout is only read.

People keep secrets in files that git does not track. So of those, only code comes along, and no data or settings.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from bakeoff.core.masking import mask
from bakeoff.core.withholding import withheld
from bakeoff.isolation import borrow, checkout, toolchains
from bakeoff.isolation.snapshot import CACHE_FILES, CACHES

_CODE = re.compile(
    r"\.(py[ix]?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|rb|php|cs|swift|[ch](pp|c)?|exs?|erl|hs|ml|lua|dart|"
    r"so|o|a|dylib|dll|node|wasm|class|jar|beam)"
)
#: A longer file is a build's output, and too slow to search for secrets.
_SEARCHED_BYTES = 200_000


@dataclass
class Carried:
    """Paths from the top of the checkout."""

    copied: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def carry(source: Path, clone: Path, dependencies: bool) -> Carried:
    """`dependencies` copies the installed ones too, for a set-up command, which can't write to those that are lent."""
    carried = Carried()
    for repo in [Path(), *checkout.submodules(clone)]:
        with suppress(subprocess.CalledProcessError):
            _carry_one(source / repo, clone / repo, dependencies, carried, repo)
    return carried


def _carry_one(source: Path, clone: Path, dependencies: bool, carried: Carried, prefix: Path) -> None:
    changed = checkout.uncommitted(source)
    for name in (*changed, *borrow.untracked(source)):
        theirs, ours = source / name, clone / name
        is_cache = any(map(theirs.match, (*CACHES, *CACHE_FILES)))
        if is_cache or (name not in changed and os.path.lexists(ours)):
            continue
        if not (ours.parent.resolve().is_relative_to(clone) and theirs.parent.resolve() == theirs.parent):
            continue
        if name in changed and not os.path.lexists(theirs):
            if not ours.is_dir():
                ours.unlink(missing_ok=True)
        elif any(theirs.is_relative_to(path.resolve()) for path in toolchains.added()):
            _copy(theirs, ours, installed=True)
        elif dependencies and borrow.is_dependency(theirs):
            _copy_dependency(theirs, ours)
            continue
        elif _may_come(theirs, ours, tracked=name in changed):
            _copy(theirs, ours)
        else:
            carried.left_out.append(str(prefix / name))
            continue
        carried.copied.append(str(prefix / name))


def _may_come(path: Path, committed: Path, tracked: bool) -> bool:
    if _is_hidden(path.name):
        return False
    if path.is_symlink():
        return True
    if path.is_dir():
        return any(map(_is_code, _files(path)))
    return path.is_file() and (tracked or _is_code(path)) and not _adds_a_secret(path, committed)


def _is_hidden(name: str) -> bool:
    return name.startswith(".") and name != ".gitignore"


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not _is_hidden(name)]
        yield from (Path(parent, name) for name in names if not _is_hidden(name))


def _is_code(path: Path) -> bool:
    if _CODE.fullmatch(path.suffix):
        return True
    if not (path.is_file() and os.access(path, os.R_OK | os.X_OK)):
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def _adds_a_secret(path: Path, committed: Path) -> bool:
    known = set(_lines(committed))
    added = "".join(line for line in _lines(path) if line not in known)
    return mask(added, ()) != added


def _lines(path: Path) -> list[str]:
    content = path.read_bytes() if path.is_file() and path.stat().st_size < _SEARCHED_BYTES else b""
    return [] if b"\0" in content else content.decode(errors="replace").splitlines(keepends=True)


def _copy(theirs: Path, ours: Path, installed: bool = False) -> None:
    """Links stay links, and files keep their times: a build tool then takes the clone's sources for newer."""
    if os.path.lexists(ours) and (ours.is_symlink() or not ours.is_dir()):
        ours.unlink()
    ours.parent.mkdir(parents=True, exist_ok=True)
    if theirs.is_symlink() or theirs.is_file():
        shutil.copy2(theirs, ours, follow_symlinks=False)
    elif theirs.is_dir():
        ours.mkdir(exist_ok=True)
        for child in {*theirs.iterdir()}.difference(withheld(theirs)):
            if not (child.name == ".git" if installed else _is_hidden(child.name)):
                _copy(child, ours / child.name, installed)


def _copy_dependency(theirs: Path, ours: Path) -> None:
    """Hidden files, such as node_modules/.bin, are a part of it. A package's own .git may hold a token."""
    for part in [path for path in toolchains.installation(theirs) if path.is_relative_to(theirs)] or [theirs]:
        _copy(part, ours / part.relative_to(theirs), installed=True)
