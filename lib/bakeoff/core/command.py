"""A team's own program, as the command that starts it."""

import hashlib
import os
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bakeoff.core.errors import InputError
from bakeoff.core.sdk import Connection, Sdk

#: A change to one of these, beside the program, makes it another program.
_SOURCE = re.compile(r".*\.(py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php|sh|toml|lock|ya?ml|md)|package(-lock)?\.json")
#: The marks of another repository, and of a results folder.
_NOT_CODE = (".git", "runs", "findings.json", "check.json")
_INSTALLED = ("node_modules", "__pycache__", "target", "site-packages")


class Command(Sdk):
    """It takes the place of an SDK in a contender. It has no driver, since it is seen only from outside."""

    name, title, driver, can_triage = "program", "Your program", "", True

    def __init__(self, command: str | Sequence[str]) -> None:
        first, *rest = words_of_command(command, "bakeoff sweep -- python agent.py {repo} {log}")
        self.words = [str(shutil.which(first)), *rest]
        self.files = [Path(word) for word in (word.rpartition("=")[2] for word in rest) if os.path.isfile(word)]  # noqa: PTH113
        self.files += [Path(first)] if "/" in first and Path.cwd() in Path(first).parents else []
        #: Where its other files are. One that lies in the home folder itself, or in /tmp, has none.
        self.folders = sorted(
            folder
            for folder in {file.parent for file in self.files} or {Path.cwd()}
            if not any(shared.is_relative_to(folder) for shared in (Path.home(), Path("/tmp"), Path("/var/tmp")))
        )
        own = sorted({*self.files, *(file for folder in self.folders for file in _sources(folder))})
        digest = hashlib.sha256(repr([first, *rest]).encode())
        for file in own:
            digest.update(hashlib.sha256(file.read_bytes()).digest())
        self.version = digest.hexdigest()[:8]

    def offline(self, url: str, home: Path) -> Connection:
        return Connection({})

    def live(self, caller: Mapping[str, str], home: Path) -> Connection:
        return Connection({})

    def missing_for_live(self, caller: Mapping[str, str], model: str | None = None) -> str | None:
        keys = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "CODEX_API_KEY", "GEMINI_API_KEY")
        return None if any(map(caller.get, keys)) else " or ".join(keys)


def is_data(path: Path) -> bool:
    """Beside a program and no part of it: a hidden file, which may be a secret, and what may give a label away."""
    if path.name.startswith("."):
        return not (path / "pyvenv.cfg").is_file()
    return path.suffix.lower() in (".csv", ".tsv") or any((path / mark).exists() for mark in _NOT_CODE)


def _sources(folder: Path) -> Iterator[Path]:
    for path in (path for path in folder.iterdir() if not (is_data(path) or path.is_symlink())):
        if path.is_dir() and path.name not in _INSTALLED and not (path / "pyvenv.cfg").exists():
            yield from _sources(path)
        elif path.is_file() and _SOURCE.fullmatch(path.name):
            yield path


def words_of_command(command: str | Sequence[str], example: str) -> list[str]:
    """A command as the user gave it, made fit to run in another folder."""
    try:
        words = shlex.split(command) if isinstance(command, str) else list(map(str, command))
    except ValueError as error:
        raise InputError(f"The command can't be split into words ({error}): give it as a list.") from None
    if not (words := words[words[:1] == ["--"] :]):
        raise InputError(f"Give the command that starts your program, as in `{example}`.")
    absolute = [_from_here(word, first=not place) for place, word in enumerate(words)]
    if not shutil.which(absolute[0]):
        raise InputError(f"There is no program {words[0]!r}: give the command as you would type it, after `--`.")
    return absolute


def filled_in(text: str, names: Mapping[str, object]) -> str:
    return re.sub(r"\{(\w+)\}", lambda found: str(names.get(found[1], found[0])), text)


def _from_here(word: str, first: bool) -> str:
    """A path to one of the caller's files or folders is made absolute. A prompt may be too long a name for `Path`."""
    option, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
    # A bare word may be a subcommand that a folder happens to be named after, and `.` is the repository.
    there = os.path.exists(value) if "/" in value else os.path.isfile(value) and not first  # noqa: PTH110, PTH113
    return f"{option}{equals}{Path(value).absolute()}" if there and not value.startswith("/") else word
