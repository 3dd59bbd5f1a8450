"""The variables and commands that a program's own source asks for, and that may switch a step on.

Its job may have what the check lacks, and such a step would then never be tried.
"""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

#: The values that are made anew for each start, as a finding names them.
SECRET, HOSTILE, INSTALLED = "a dummy secret", "shell code", "a command that does nothing"
_SHELL, _MOST_BYTES, _MOST_VALUES = (".sh", ".bash"), 1_000_000, 8
_CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".go", ".rb", ".rs", *_SHELL)
_NOT_ITS_OWN = re.compile(r"/(\.(?!github/)[^/]*|site-packages|dist-packages|node_modules|python\d\.\d+|pkg/mod)/")
_NAME = r"([A-Z][A-Z0-9_]+)\b"
#: As in `environ.get("A")`, `process.env.A`, `Getenv("A")`, `ENV["A"]`, `env::var("A")` and `"A" in os.environ`.
_READ = re.compile(
    rf"""(?:\benv\??\.|(?i:env)[\w.:?]{{0,20}}[(\[=]\s{{0,80}}["']){_NAME}(?!(?:["']\])? = )|"""
    rf"""["']{_NAME}["'] (?:not )?in [\w.]{{0,20}}env"""
)
_UNPACKED = re.compile(r"\{([^{}]{1,500})\}\s*=\s*process\.env")
_IN_A_SHELL = re.compile(rf"\$\{{?{_NAME}")
#: A second argument of the call, a shell's default, or a literal after `or`.
_DEFAULT = re.compile(r"""(?:["'], (?:default=)?["']?|:-|["'\])]* (?:or|\|\||\?\?) (?:["']|(?=\d)))([\w./:@-]*)""")
_COMPARED = r"""(?:[!=]==?|" =|\bin [(\[{])\s*["']([\w-]+)["']"""
_ASSIGNED = re.compile(r"\b(\w+)(?:: \w+)? :?= ")
_TESTED_FOR = re.compile(r"""(?:\b(?:which|LookPath)[\w.]{0,5}\(["']|\bcommand -v )(\w[\w.-]*)""")
_STARTS_A_TEXT = re.compile(r"""["'`](\w[\w.-]*)[ "'`]""")
#: These describe the machine, or are an interpreter's own.
_NO_SWITCH = re.compile(r"(PWD|RANDOM|USER|SHELL|TERM|LANG|(LC|LD|XDG|SSL|BASH|NODE_EXTRA)_.*|PYTHON.*|.*_PROXY)")
_OFF = ("", "0", "false", "no", "off", "none")
_OPPOSITES = {"1": "0", "true": "false", "yes": "no", "on": "off"}
_TURNS_OFF = re.compile("(^|_)(DRY|SKIP|DISABLE|OFFLINE|NO_)")


@dataclass(frozen=True)
class Switch:
    name: str
    values: tuple[str, ...]
    #: Set, it is likely to leave steps out, and so hide those of other variables.
    turns_off: bool = False


def switches_of(command: Sequence[str], used: Sequence[str], scratch: Path, given: Mapping[str, str]) -> list[Switch]:
    """Those that it lacks. `used` has every path that it named, and its PATH starts with the scratch folder's bin."""
    sought = {path.rpartition("/")[2] for path in used if path.rpartition("/")[0] == f"{scratch}/bin"}
    found: list[Switch] = []
    for source, is_shell in _own_sources(command, used, scratch):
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


def variables_in(source: str, is_shell: bool = False) -> list[Switch]:
    """One that only replaces a default, such as a model's name, is left out."""
    compared_with: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for kept_in, word in re.findall(rf"\b(\w+) ?{_COMPARED}", source):
        compared_with[kept_in][word] = None
    values: dict[str, list[str]] = {}
    flipped: set[str] = set()
    for name, at in _reads(source, is_shell):
        before, after = source[max(0, at - 200) : at].rpartition("\n")[2], source[at : at + 200].partition("\n")[0]
        default = found[1] if (found := _DEFAULT.match(after)) else ""
        compared = re.findall(_COMPARED, after)
        if not compared and (assigned := _ASSIGNED.search(before)):
            compared = list(islice(compared_with[assigned[1]], _MOST_VALUES))
        values.setdefault(name, []).extend(_values(name, default, compared))
        if default.lower() not in _OFF:
            flipped.add(name)
    return [
        Switch(name, tuple(dict.fromkeys(each)), name not in flipped and bool(_TURNS_OFF.search(name)))
        for name, each in values.items()
        if each and not _NO_SWITCH.fullmatch(name)
    ]


def _reads(source: str, is_shell: bool) -> Iterator[tuple[str, int]]:
    """Each name, and where it ends."""
    for found in (_IN_A_SHELL if is_shell else _READ).finditer(source):
        yield found[found.lastindex or 0], found.end(found.lastindex or 0)
    for found in _UNPACKED.finditer(source):
        yield from ((name, found.end()) for name in re.findall(rf"\b{_NAME}", found[1]))


def _values(name: str, default: str, compared: Sequence[str]) -> list[str]:
    if re.search("(TOKEN|KEY|SECRET|PASSWORD)$", name):
        return [SECRET]
    # A workflow hands these over from the pull request, so a stranger chooses them.
    if re.search("(TITLE|BODY|AUTHOR|HEAD_REF|(PR|HEAD)_BRANCH|COMMIT_MESSAGE)$", name):
        return [HOSTILE]
    if others := [word for word in compared if word != default]:
        return others
    if default.lower() not in _OFF:
        return [_OPPOSITES.get(default.lower(), "0")] * bool(compared or default.lower() in _OPPOSITES)
    # A bare name would be a file of the repository, which a stranger controls.
    if re.search("_(FILE|PATH|DIR)$", name):
        return ["/tmp/1"]
    if re.search("URL|HOOK|ENDPOINT", name):
        return ["https://hooks.example.invalid/1"]
    return ["true" if default.lower() == "false" else "1"]
