"""The files under a folder in which a sandboxed program writes, handled from outside its sandbox."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

#: A link may lead to the caller's files, and opening a pipe would wait for its other end.
_SAFELY = os.O_NOFOLLOW | os.O_NONBLOCK


@dataclass(frozen=True)
class Entry:
    """What is at a path: its type and permissions, and a file's bytes or a link's target."""

    mode: int
    content: bytes = b""


@dataclass(frozen=True)
class Rooted:
    """Follows no link below `root`.

    The program may swap a folder for a link at any moment, so no path is tested and then used. Each folder is opened
    from the one above it, and the work is done relative to the last.
    """

    root: Path

    @contextmanager
    def _opened(self, folder: Path, make: bool = False) -> Iterator[int]:
        with ExitStack() as stack:
            stack.callback(os.close, opened := os.open(self.root, os.O_DIRECTORY))
            for name in Path(os.path.normpath(folder)).relative_to(self.root).parts:
                if make:
                    with suppress(FileExistsError):
                        os.mkdir(name, dir_fd=opened)
                stack.callback(os.close, opened := os.open(name, os.O_DIRECTORY | _SAFELY, dir_fd=opened))
            yield opened

    def entry(self, path: Path) -> Entry | None:
        """None if nothing is there, or only behind a link."""
        with suppress(OSError), self._opened(path.parent) as folder:
            mode = os.lstat(path.name, dir_fd=folder).st_mode
            if stat.S_ISLNK(mode):
                return Entry(mode, os.fsencode(os.readlink(path.name, dir_fd=folder)))
            if stat.S_ISREG(mode):
                with suppress(OSError), os.fdopen(os.open(path.name, _SAFELY, dir_fd=folder), "rb") as file:
                    return Entry(mode, file.read())
            return Entry(mode)
        return None

    def content(self, path: Path) -> bytes | None:
        """Of a plain file."""
        return entry.content if (entry := self.entry(path)) and stat.S_ISREG(entry.mode) else None

    def text(self, path: Path) -> str:
        return (self.content(path) or b"").decode(errors="replace")

    def listed(self, folder: Path) -> list[Path]:
        with suppress(OSError), self._opened(folder) as opened:
            return sorted(folder / each.name for each in os.scandir(opened))
        return []

    def remove(self, path: Path) -> None:
        """Whatever is there, if it can be."""
        with suppress(OSError), self._opened(path.parent) as folder:
            if stat.S_ISDIR(os.lstat(path.name, dir_fd=folder).st_mode):
                shutil.rmtree(path.name, ignore_errors=True, dir_fd=folder)
            else:
                os.unlink(path.name, dir_fd=folder)

    def put(self, path: Path, entry: Entry | None) -> None:
        """Raises OSError if a folder on the way is a link. A plain file is kept, since it may have a mount on it."""
        now = self.entry(path)
        if not (entry and now and stat.S_ISREG(entry.mode) and stat.S_ISREG(now.mode) and now.mode & stat.S_IWUSR):
            self.remove(path)
        if entry is None:
            return
        with self._opened(path.parent, make=True) as folder:
            if stat.S_ISLNK(entry.mode):
                os.symlink(entry.content, path.name, dir_fd=folder)
                return
            opened = os.open(path.name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | _SAFELY, 0o600, dir_fd=folder)
            with os.fdopen(opened, "wb") as file:
                os.fchmod(opened, stat.S_IMODE(entry.mode))
                file.write(entry.content)


def a_file(content: bytes) -> Entry:
    """One that starts with `#!` is a program."""
    return Entry(stat.S_IFREG | (0o755 if content.startswith(b"#!") else 0o644), content)


def a_link(target: Path) -> Entry:
    return Entry(stat.S_IFLNK, os.fsencode(target))
