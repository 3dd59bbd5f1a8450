"""The variables and commands that a program's own source asks for, and that may switch a step on.

Its job may have what the check lacks, and such a step would then never be tried.
"""

import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from bakeoff.core.command import PACKAGE_FOLDERS
from bakeoff.engine.variables import Switch, variables_in

#: A command's value, as a finding names it.
INSTALLED = "a command that does nothing"
_SHELL, _MOST_BYTES = (".sh", ".bash"), 1_000_000
_CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".go", ".rb", ".rs", *_SHELL)
_NOT_ITS_OWN = re.compile(rf"/(\.(?!github/)[^/]*|{'|'.join(PACKAGE_FOLDERS)}|python\d\.\d+|pkg/mod)/")
_TESTED_FOR = re.compile(r"""(?:\b(?:which|LookPath)[\w.]{0,5}\(["']|\bcommand -v )(\w[\w.-]*)""")
_STARTS_A_TEXT = re.compile(r"""["'`](\w[\w.-]*)[ "'`]""")


def switches_of(command: Sequence[str], used: Sequence[str], scratch: Path, given: Mapping[str, str]) -> list[Switch]:
    """Those that it lacks. `used` has every path that it named, and its PATH starts with the scratch folder's bin."""
    sought = {path.rpartition("/")[2] for path in used if path.rpartition("/")[0] == f"{scratch}/bin"}
    sources, found = list(_own_sources(command, used, scratch)), list[Switch]()
    for is_shell in (False, True):
        # As one text, since a variable may be named in one file, read in another and compared in a third.
        source = "\n".join(text for text, kind in sources if kind == is_shell)
        found += (each for each in variables_in(source, is_shell) if each.name not in given)
        # Its SDK looks for many commands too, and it may look for its own only on a branch that was not watched.
        names = {*_TESTED_FOR.findall(source), *sought.intersection(_STARTS_A_TEXT.findall(source))}
        found += (Switch(name, (INSTALLED,)) for name in sorted(names) if not shutil.which(name, path=given["PATH"]))
    return found


def _own_sources(command: Sequence[str], used: Iterable[str], scratch: Path) -> Iterator[tuple[str, bool]]:
    """Of the files that it used in this folder or beside its script, each with whether it is a shell's."""
    folders = {Path.cwd(), *(Path(word).parent for word in command if word.startswith("/") and word.endswith(_CODE))}
    for name in sorted({*(path for path in used if path.endswith(_CODE)), *command}):
        inside = (name[len(str(folder)) :] for folder in folders if name.startswith(f"{folder}/"))
        if name.startswith(f"{scratch}/") or all(map(_NOT_ITS_OWN.search, inside)):
            continue
        with suppress(OSError), Path(name).open(encoding="utf-8", errors="replace") as file:
            source = file.read(_MOST_BYTES)
            if name.endswith(_CODE) or source.startswith("#!"):
                yield source, name.endswith(_SHELL) or bool(re.match(r"#!.*sh\b", source))
