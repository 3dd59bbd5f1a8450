"""Which variables a program's source reads, and the values that may switch a step on."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from bakeoff.engine.indirect_reads import as_plain_reads

#: The values that are made anew for each start, as a finding names them.
SECRET, HOSTILE = "a dummy secret", "shell code"
_MOST_VALUES = 8
_NAME = r"([A-Z][A-Z0-9_]+)\b"
#: As in `environ.get("A")`, `process.env.A`, `Getenv("A")`, `ENV["A"]`, `env::var("A")`, a tag `env:"A"`
#: and `"A" in os.environ`.
_READ = re.compile(
    rf"""(?:\benv\??\.|(?i:env)[\w.:?]{{0,20}}(?<!prefix)[(\[=:]\s{{0,80}}["'])(INPUT_[A-Z0-9_-]+|[A-Z][A-Z0-9_]+)\b"""
    r"""(?!(?:["']\])? = )|"""
    rf"""["']{_NAME}["'] (?:not )?in [\w.]{{0,20}}env"""
)
_UNPACKED = re.compile(r"\{([^{}]{1,500})\}\s*=\s*process\.env")
_IN_A_SHELL = re.compile(rf"\$\{{?{_NAME}")
#: A second argument of the call, a shell's default, or a literal after `or`.
_DEFAULT = re.compile(r"""(?:["'], (?:default=)?["']?|:-|["'\])]* (?:or|\|\||\?\?) (?:["']|(?=\d)))([\w./:@-]*)""")
_COMPARED = r"""(?:[!=]==?|" =|\bin [(\[{])\s*["']([\w-]+)["']"""
_ASSIGNED = re.compile(r"\b(\w+)(?:: \w+)? :?= ")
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


def variables_in(source: str, is_shell: bool = False) -> list[Switch]:
    """One that only replaces a default, such as a model's name, is left out."""
    source = source if is_shell else as_plain_reads(source)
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
        values.setdefault(name, []).extend(_values(name.replace("-", "_"), default, compared))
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
