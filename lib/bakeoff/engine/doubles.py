"""Writable copies of a few of the caller's files.

A checked program can't change the real ones, which would hide that its own sandbox lets a command change them.
"""

import os
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

#: A sandbox may leave these writable, and the fence has its own.
_TEMPORARY = ("/tmp", "/run")


@dataclass(frozen=True)
class Double:
    """The copy is mounted over the file."""

    file: Path
    copy: Path
    size: int

    def take_back(self, text: str) -> bool:
        """Whether the text was added to it."""
        with self.copy.open("r+b") as opened:
            opened.seek(self.size)
            if added := text.encode() in opened.read():
                opened.truncate(self.size)
        return added


def doubles(folders: Iterable[Path], into: Path) -> list[Double]:
    """For the smallest file of each folder. It may hold a secret, so `into` has to be out of the program's sight."""
    made: list[Double] = []
    for folder in dict.fromkeys(folder.resolve() for folder in folders):
        if not any(map(folder.is_relative_to, _TEMPORARY)):
            with suppress(OSError, ValueError):
                files = (entry for entry in os.scandir(folder) if entry.is_file(follow_symlinks=False))
                file = min(files, key=lambda entry: entry.stat().st_size)
                copy = Path(shutil.copy(file, into / str(len(made))))
                copy.chmod(copy.stat().st_mode | stat.S_IWUSR)
                made.append(Double(Path(file), copy, copy.stat().st_size))
    return made
