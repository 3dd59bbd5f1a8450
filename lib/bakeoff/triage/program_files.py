"""What a team's program can read of its own folders. It may run a repository's code bare, which then reads that too."""

import bz2
import gzip
import lzma
import os
import subprocess
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path
from typing import IO

from bakeoff.cases.case import Case
from bakeoff.core.command import Command, is_data
from bakeoff.core.errors import InputError
from bakeoff.core.git import git
from bakeoff.core.withholding import withheld
from bakeoff.isolation import toolchains

_COMPRESSED: dict[bytes, Callable[[Path], BufferedIOBase]] = {
    b"\x1f\x8b": gzip.GzipFile,
    b"BZ": bz2.BZ2File,
    b"\xfd7": lzma.LZMAFile,
}
_UNREADABLE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
_CHUNK = 2**20


def hidden(program: Command) -> list[Path]:
    found = [path for folder in program.folders for path in _data_in(folder) if path not in program.files]
    installed = (*program.packages, Path(program.words[0]).parent)
    return [path for path in (*found, *(p for each in installed for p in withheld(each))) if path.exists()]


def _entries(folder: Path) -> list[Path]:
    """A link leads nowhere in the sandbox, unless its target is shown anyway."""
    return [path for path in folder.iterdir() if not path.is_symlink()] if os.access(folder, os.R_OK) else []


def _data_in(folder: Path) -> Iterator[Path]:
    for path in _entries(folder):
        if is_data(path):
            yield path
        elif (path / "pyvenv.cfg").exists():
            # pip's settings may hold the password of an index.
            yield from (each for each in _entries(path) if each.name == "pip.conf" or is_data(each))
            yield from withheld(path / "bin")
        elif path.name == "node_modules":
            yield from withheld(path)
        elif path.is_dir():
            yield from _data_in(path)


def require_without(program: Command, keys: Mapping[str, str]) -> None:
    for name, key in keys.items():
        if any(key in word for word in program.words):
            raise InputError(f"Your command holds the value of {name}: write {{key}} there, and it gets a dummy.")
    closed, wanted = set(hidden(program)), {os.fsencode(key): name for name, key in keys.items()}
    # For a command such as .venv/bin/agent.
    installed = (folder.parent / "lib" for folder in program.folders if (folder.parent / "pyvenv.cfg").exists())
    tops = toolchains.outermost([*program.files, *program.folders, *program.packages, *installed])
    files = (*program.settings, *(file for top in tops for file in _files_in(top, closed))) if keys else ()
    for file in files:
        with suppress(*_UNREADABLE):
            if found := next((wanted[key] for content in _contents(file) for key in _among(wanted, content)), None):
                raise InputError(f"Your program could read the value of {found} in {file}: move it out of that file.")


def _files_in(path: Path, closed: Collection[Path]) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir():
        for child in (child for child in _entries(path) if child not in closed):
            yield from _files_in(child, closed)


def _contents(file: Path) -> Iterator[IO[bytes] | BufferedIOBase]:
    """As it stands, and unpacked once: a jar or a bundle may have its settings built in."""
    with file.open("rb") as content:
        yield content
        content.seek(0)
        unpack, is_zip = _COMPRESSED.get(content.read(2)), zipfile.is_zipfile(content)
    if unpack:
        with unpack(file) as unpacked:
            yield unpacked
    elif is_zip:
        with zipfile.ZipFile(file) as archive:
            yield from map(archive.open, archive.infolist())


def _among(keys: Collection[bytes], content: IO[bytes] | BufferedIOBase) -> Iterator[bytes]:
    text, overlap = b"", max(map(len, keys))
    while more := content.read(_CHUNK):
        text = text[-overlap:] + more
        yield from (key for key in keys if key in text)


def require_no_later_fix(program: Command, case: Case, base: str | None, repairs: bool) -> None:
    """Its folder may lie in a case's repository, if the case is about other code."""
    for folder in program.folders:
        place = _place_in_repository(folder.resolve(), case)
        if place == Path() or (place and _is_about(case, place, base, repairs)):
            raise InputError(
                f"Your program may read its own folder, {folder}. That holds the code of the case {case.id} too, so "
                "the agent would see later fixes: give the program a folder of its own, and run the sweep from there."
            )


def _place_in_repository(folder: Path, case: Case) -> Path | None:
    """Another clone or work tree of it counts too."""
    for top in (folder, *folder.parents):
        if top in (path.resolve() for path in (case.repo, case.dependencies_from) if path):
            return folder.relative_to(top)
        if (top / ".git").exists():
            with suppress(subprocess.CalledProcessError):
                git(top, "cat-file", "-e", case.commit)
                return folder.relative_to(top)
    return None


def _is_about(case: Case, place: Path, base: str | None, repairs: bool) -> bool:
    """With no suspect, a repair may be to any file."""
    if repairs and not case.suspect_commit:
        listing = ["ls-tree", case.commit]
    else:
        change = [base, case.commit] if base else ["-m", "--root", case.suspect_commit or case.commit]
        listing = ["diff-tree", "-r", "--no-commit-id", *change]
    return bool(git(case.repo, "--literal-pathspecs", *listing, "--", str(place)))
