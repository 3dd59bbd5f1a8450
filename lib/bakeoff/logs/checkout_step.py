"""Which commits a CI log says were checked out."""

import re
from collections.abc import Iterator
from pathlib import Path

from bakeoff.logs import reading

_ID = r"[0-9a-f]{7,64}"
# Tests run git too, so git's own words count only beside a line that the CI service alone writes.
_GITHUB = re.compile(rf"""\n\[command\][^\n]{{0,200}}git(?:\.exe)?"? log -1 --format='?%H'?\n'?({_ID})'?(?=\n)""")
_GITLAB = re.compile(rf"\nChecking out ({_ID}) as [^\n]{{1,300}}\.\.\.(?=\n)")
_JENKINS = re.compile(rf"\nChecking out Revision ({_ID}) \(")
_HEAD_IS_NOW = rf"\nHEAD is now at ({_ID})\b"
_BUILDKITE = re.compile(
    rf"\n~~~ Preparing working directory(?:\n(?!(?:~~~|---|\+\+\+) |HEAD is now at |Entering ')[^\n]*+){{0,2000}}+"
    rf"(?:\n(?!(?:~~~|---|\+\+\+) )[^\n]*+){{0,2000}}?\n[$>] git checkout [^\n]*+"
    rf"(?:\n(?![$>] |(?:~~~|---|\+\+\+) )[^\n]*+){{0,40}}?{_HEAD_IS_NOW}"
)
_CIRCLECI = re.compile(rf"\nChecking out (?:branch|tag)(?:\n(?!HEAD is now at )[^\n]*+){{0,8}}+{_HEAD_IS_NOW}")
_STEPS = {
    "log -1 --format=": _GITHUB,
    "Checking out Revision ": _JENKINS,
    "Checking out ": _GITLAB,
    "Preparing working directory": _BUILDKITE,
    "HEAD is now at ": _CIRCLECI,
}
_OVERLAP_CHARS = 50_000


def checked_out(log: Path) -> list[str]:
    """The ids, full or abbreviated, in order. A job that checks out several repositories names several."""
    commits: list[str] = []
    for commit in _named(log):
        if not any(known.startswith(commit) or commit.startswith(known) for known in commits):
            commits.append(commit)
            if len(commits) == 100:
                break
    return commits


def _named(log: Path) -> Iterator[str]:
    tail = ""
    for _, block in reading.blocks(log):
        raw = f"{tail}\n{block}"
        tail = raw[-_OVERLAP_CHARS:]
        if patterns := [pattern for words, pattern in _STEPS.items() if words in raw]:
            text = reading.clean(raw) + "\n"
            found = [(match.start(1), match[1]) for pattern in patterns for match in pattern.finditer(text)]
            yield from (commit for _, commit in sorted(found))
