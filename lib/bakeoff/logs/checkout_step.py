"""Which commits a CI log says were checked out.

Tests run git too, so git's own words count only just after a line that the CI service alone writes.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bakeoff.logs import reading

_ID = r"([0-9a-f]{7,64})\b"
_MOST_COMMITS = 100


class _Step(NamedTuple):
    """The first line that matches `commit`, within `reach` lines after one that matches `start`, names the commit."""

    start: str
    commit: str
    reach: int
    is_ours: bool = True


_STEPS = (
    # GitHub's actions/checkout.
    _Step(r"""\[command\].{0,200}git(?:\.exe)?"? log -1 --format='?%H'?$""", rf"'?{_ID}'?$", reach=1),
    # Buildkite, where a plugin is checked out in a section of its own.
    _Step(r"~~~ Preparing working directory", rf"(?:[$>] git checkout -f|HEAD is now at) {_ID}", reach=2000),
    # CircleCI.
    _Step(r"Checking out (?:branch|tag)$", rf"HEAD is now at {_ID}", reach=8),
    # A Jenkins shared library.
    _Step(r"Loading library \S+@", rf"Checking out Revision {_ID}", reach=200, is_ours=False),
)
_STEP_START = re.compile("|".join(f"({step.start})" for step in _STEPS))
_NEXT_SECTION = ("~~~ ", "--- ", "+++ ", "[Pipeline] node")
#: GitLab and Jenkins say it in one line.
_ANNOUNCED = re.compile(rf"Checking out (?:{_ID} as .+\.\.\.$|Revision {_ID} \()")
#: A block with none of these is not worth cleaning.
_HINTS = ("log -1 --format=", "Preparing working directory", "Checking out ", "Loading library ")


def checked_out(log: Path) -> list[str]:
    """The ids, full or abbreviated, in order. A job that checks out several repositories names several."""
    commits: list[str] = []
    for commit in _named(log):
        if not any(known.startswith(commit) or commit.startswith(known) for known in commits):
            commits.append(commit)
            if len(commits) == _MOST_COMMITS:
                break
    return commits


def tested_commit(log: Path, head: str, event: str) -> str | None:
    """What a run of GitHub Actions tested, if that can be told. `head` and `event` are what GitHub says of the run.

    For a pull request GitHub names the branch's commit, while the job tests its merge with the base.
    """
    named = checked_out(log)
    if not named:
        return None if event.startswith("pull_request") else head
    if len(named) == 1:
        return named[0]
    # Some job checked out another repository or branch too.
    merge = re.compile(rf"HEAD is now at {_ID} Merge {re.escape(head)} into ")
    merges = (found[1] for _, block in reading.blocks(log) for found in merge.finditer(block))
    return next((full for short in merges for full in named if full.startswith(short)), head if head in named else None)


def _named(log: Path) -> Iterator[str]:
    step, last_number = None, 0
    for first_number, block in reading.blocks(log):
        if first_number > last_number and not any(hint in block for hint in _HINTS):
            continue
        for number, line in reading.lines_of([(first_number, block)]):
            if number > last_number or line.startswith(_NEXT_SECTION):
                step = None
            if started := _STEP_START.match(line):
                step = _STEPS[(started.lastindex or 1) - 1]
                last_number = number + step.reach
            elif step and (named := re.match(step.commit, line)):
                if step.is_ours:
                    yield named[1]
                step = None
            elif announced := _ANNOUNCED.match(line):
                yield announced[1] or announced[2]
