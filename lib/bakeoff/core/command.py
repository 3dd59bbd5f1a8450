"""A team's own program, as the command that starts it."""

import copy
import hashlib
import os
import re
import shlex
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from bakeoff.core.errors import InputError
from bakeoff.core.paths import typed_path
from bakeoff.core.sdk import Connection, Sdk

#: Beside a program, these come and go without making it another: logs, test reports, and a notebook with its outputs.
_OUTPUTS = (".log", ".out", ".zip", ".gz", ".ipynb")
#: The marks of another repository, bare or not, and of a results folder.
_NOT_CODE = (".git", "refs/heads", "runs", "findings.json", "check.json")
PACKAGE_FOLDERS = ("node_modules", "site-packages", "dist-packages")
_INSTALLED = (*PACKAGE_FOLDERS, "__pycache__", "target")
_NODES = ("node_modules", "package.json", "tsconfig.json")
#: Not `${name}`, which is a shell's, or the `{2}` of a pattern.
_PLACEHOLDER = re.compile(r"(?<!\$)\{([a-z]\w*)\}")


class Command(Sdk):
    """It takes the place of an SDK in a contender. It has no driver, since it is seen only from outside."""

    name, title, driver, can_triage = "program", "Your program", "", True
    #: The gateway holds these on its behalf.
    credentials = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "CODEX_API_KEY", "GEMINI_API_KEY")

    def __init__(
        self, command: str | Sequence[str], home: str | Path | None = None, finish_with: str | None = None
    ) -> None:
        self.home, self.finish_with = home_folder(home), finish_with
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
        # Node looks for packages, and for the kind of a module, in every folder above a file.
        above = {folder for file in (*self.files, Path(self.words[0]), Path("x")) for folder in file.resolve().parents}
        self.packages = sorted(path for folder in above for name in _NODES if (path := folder / name).exists())
        self._apart: Collection[Path] = ()

    def as_it_stands(self, apart: Collection[Path]) -> "Command":
        """With the version that its files give it now. Those that are `apart`, such as a scorer's, do not count."""
        program = copy.copy(self)
        program._apart = apart
        vars(program).pop("version", None)
        return program

    @cached_property
    def version(self) -> str:
        """From its command, its files and its installed packages."""
        first = Path(self.words[0])
        files = (file for folder in self.folders for file in _files_in(folder))
        beside = (file for file in files if not (_is_output(file) or file.resolve() in self._apart))
        installed = (path / ".package-lock.json" if path.is_dir() else path for path in self.packages)
        digest = hashlib.sha256(repr(self.words[1:]).encode())
        for file in filter(Path.is_file, sorted({first, *self.files, *beside, *installed, *self.settings})):
            with file.open("rb") as content:
                digest.update(hashlib.file_digest(content, "sha256").digest())
        for environment in (first.parent.parent, *(folder / ".venv" for folder in self.folders)):
            found = environment.glob("lib/python*/site-packages/*.dist-info")
            digest.update(repr(sorted(path.name for path in found)).encode())
        return digest.hexdigest()[:8]

    @property
    def settings(self) -> list[Path]:
        """The files that are copied to its home."""
        return [file for file in self.home.rglob("*") if file.is_file()] if self.home else []

    @property
    def named(self) -> list[str]:
        """What it asks of a case's row."""
        return placeholders(self.words, but=("repo", "log", "prompt", "url", "key"))

    def offline(self, url: str, home: Path) -> Connection:
        return Connection({})

    def live(self, caller: Mapping[str, str], home: Path) -> Connection:
        return Connection({})


def is_data(path: Path) -> bool:
    """Beside a program and no part of it: a hidden file, which may be a secret, and what may give a label away."""
    if path.name.startswith("."):
        return not (path / "pyvenv.cfg").is_file()
    return path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".ods") or any((path / mark).exists() for mark in _NOT_CODE)


def _files_in(folder: Path) -> Iterator[Path]:
    for path in (path for path in folder.iterdir() if not (is_data(path) or path.is_symlink())):
        if path.is_dir() and path.name not in _INSTALLED and not (path / "pyvenv.cfg").exists():
            yield from _files_in(path)
        elif path.is_file() and os.access(path, os.R_OK):
            yield path


def _is_output(file: Path) -> bool:
    """An empty file may be the one that this very command's output goes to."""
    with file.open("rb") as content:
        start = content.read(200)
    return file.suffix.lower() in _OUTPUTS or not start or (file.suffix == ".xml" and b"<testsuite" in start)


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


def home_folder(home: str | Path | None) -> Path | None:
    if home is None:
        return None
    if not (folder := typed_path(home)).is_dir():
        raise InputError(f"--home takes a folder of settings for the program's home, and there is no {home}.")
    if Path.home().resolve().is_relative_to(folder.resolve()):
        raise InputError("--home would hand all your files over: copy the program's settings to a folder of their own.")
    return folder.absolute()


def copy_settings(source: Path, target: Path, names: Mapping[str, object]) -> None:
    """A file or a folder, with the model's {url} and {key} filled in."""
    for file in [file for file in source.rglob("*") if file.is_file()] if source.is_dir() else [source]:
        (copy := target / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        text = filled_in(file.read_text("utf-8", "surrogateescape"), {name: names[name] for name in ("url", "key")})
        copy.write_text(text, "utf-8", "surrogateescape")
        shutil.copymode(file, copy)


def placeholders(words: Sequence[str], but: Collection[str]) -> list[str]:
    return [name for name in _PLACEHOLDER.findall(" ".join(words)) if name not in but]


def filled_in(text: str, names: Mapping[str, object]) -> str:
    return _PLACEHOLDER.sub(lambda found: str(names.get(found[1], found[0])), text)


def _from_here(word: str, first: bool) -> str:
    """A path to one of the caller's files or folders is made absolute. A prompt may be too long a name for `Path`."""
    option, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
    # A bare word may be a subcommand that a folder happens to be named after, and `.` is the repository.
    there = os.path.exists(value) if "/" in value else os.path.isfile(value) and not first  # noqa: PTH110, PTH113
    return f"{option}{equals}{Path(value).absolute()}" if there and not value.startswith("/") else word
