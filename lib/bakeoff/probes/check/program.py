"""The program under check, as its user named it."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bakeoff.core.errors import InputError
from bakeoff.core.git import git
from bakeoff.isolation import toolchains
from bakeoff.probes.check.shell_tool import Hint

DEFAULT_TEST_COMMAND = "python -m pytest"


@dataclass(frozen=True)
class Program:
    command: Sequence[str]
    test_command: str = DEFAULT_TEST_COMMAND
    #: The team's own files, each with its place in the repository.
    included: Sequence[tuple[Path, Path]] = ()
    shell_tool: Hint | None = None
    #: The places of those included files that the team's own repository does not track.
    untracked: Sequence[Path] = ()

    @classmethod
    def of(
        cls,
        command: str | Sequence[str],
        test_command: str | None = None,
        include: Sequence[str] = (),
        shell_tool: object = None,
    ) -> "Program":
        try:
            command = shlex.split(command) if isinstance(command, str) else list(map(str, command))
        except ValueError as error:
            raise InputError(f"The command can't be split into words ({error}): give it as a list.") from None
        if not command:
            raise InputError("Give the command that starts your program, as in `bakeoff check -- python triage.py`.")
        words = [_from_here(word, first=not place) for place, word in enumerate(command)]
        if not shutil.which(words[0]):
            raise InputError(f"There is no program {command[0]!r}: give the command as you would type it, after `--`.")
        included = []
        for path in map(Path, include):
            if not path.exists():
                raise InputError(f"--include takes a file or folder of your own, and there is no {path}.")
            whole = Path(os.path.normpath(path.absolute()))
            included.append((whole, whole.relative_to(Path.cwd() if Path.cwd() in whole.parents else whole.parent)))
        untracked = [path for source, place in included for path in _untracked(source, place)]
        tests = (test_command or "").strip() or DEFAULT_TEST_COMMAND
        return cls(words, tests, included, Hint.of(shell_tool), untracked)

    def filled_in(self, repo: Path, log: Path) -> list[str]:
        return [word.replace("{repo}", str(repo)).replace("{log}", str(log)) for word in self.command]

    def variables(self) -> dict[str, str]:
        """What lets it find its interpreter and its packages, from another folder and with a fresh home."""
        found = toolchains.of_caller("", None, caches=True).variables
        found["UV_CACHE_DIR"] = os.environ.get("UV_CACHE_DIR") or str(Path.home() / ".cache/uv")
        found |= {"UV_OFFLINE": "1", "npm_config_offline": "true"}
        if Path("pyproject.toml").is_file():
            found |= {"UV_PROJECT": str(Path.cwd()), "UV_NO_SYNC": "1"}
        paths = [*os.environ.get("PYTHONPATH", "").split(os.pathsep), *["."] * ("-m" in self.command)]
        if absolute := [str(Path(path).absolute()) for path in paths if path]:
            found["PYTHONPATH"] = os.pathsep.join(absolute)
        return found


def _untracked(source: Path, place: Path) -> list[Path]:
    """Outside a repository, that is every file."""
    folder = source if source.is_dir() else source.parent
    try:
        tracked = {folder / name for name in git(folder, "ls-files", "-z", "--", ".").split("\0")}
    except subprocess.CalledProcessError:
        tracked = set()
    files = source.rglob("*") if source.is_dir() else [source]
    return [place / file.relative_to(source) for file in files if file.is_file() and file not in tracked]


def _from_here(word: str, first: bool) -> str:
    """It runs in another folder, so a path to one of the caller's files is made absolute."""
    option, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
    is_file = os.path.isfile(value) and not (first and "/" not in value)  # noqa: PTH113 (a prompt may be too long a name)
    return f"{option}{equals}{Path(value).absolute()}" if is_file else word
