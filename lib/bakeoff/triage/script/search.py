"""The shell command with which the script bisects, and what its output means."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field

from bakeoff.core.paths import DATA
from bakeoff.logs.naming import leaf_name

#: Counted from the start of the triage, whose default limit is 600 s.
SEARCH_SECONDS = 400

# These are read by both `grep -E` and `re`.
FAILURE = r"FAIL|ERROR|not ok [0-9]|✖|✕|×|●|^---- .* stdout|^_+ .* _+$|^error"
_STOPPED_EARLY = "stopping after [0-9]+ failures"
_NOT_BUILT = (
    "errors? during collection",
    "while loading conftest",
    r"loader\._FailedTest",
    "suite failed to run",
    "Failed Suites",
    r"(not ok [0-9]+ -|✖) [^ ]+\.[cm]?[jt]s( |$)",
    "(build|setup) failed]",
    "could not compile",
)
_ABSENT = "ERROR: (file or directory )?not found|no tests ran|No test(s| files) found|^Could not find '|t open file '"
_SUMMARY = "[0-9] passed|^OK|^ok[[:space:]]|pass [0-9]"
_BEFORE_NAME = r"(^|[(/]|(FAILED|ERROR|FAIL|:|[-_)]|]|✖|✕|×|●|test) +)"
_AFTER_NAME = r"( *$|\)| - | [([_]| FAILED| ERROR| \.\.\.| [0-9]+ms| stdout)"


@dataclass(frozen=True)
class Change:
    commit: str
    #: Each path that it changed, with git's letter for how.
    files: dict[str, str]


@dataclass
class Found:
    """What a search printed. Tests are given by their place in the list that it was asked about."""

    #: The oldest commit at which all of the tests fail, and the next older one that is known not to be such.
    bad: str = ""
    good: str = ""
    verdicts: dict[str, str] = field(default_factory=dict)
    #: At each commit, which of the tests failed, and `failures` if any test at all did.
    seen: dict[str, list[str]] = field(default_factory=dict)
    #: The tests whose names stand in lines that were added between `good` and `bad`.
    written: set[int] = field(default_factory=set)
    #: `late`, `shallow` and `oldest`.
    flags: set[str] = field(default_factory=set)
    #: The commits after `good` up to `bad`, newest first.
    changes: list[Change] = field(default_factory=list)

    @property
    def certain(self) -> bool:
        ends = self.verdicts.get(self.good), self.verdicts.get(self.bad)
        return ends == ("good", "bad") and len(self.changes) == 1


def command(
    test_command: str, tests: Sequence[str], output: str, began: int, tip: str = "HEAD", overlay: Sequence[str] = ()
) -> str:
    """`output` is what the failing tests print now. With `overlay`, every commit gets those files from `tip`."""
    # What is broken now is no reason to pass over a commit.
    unbuilt = [pattern for pattern in _NOT_BUILT if not re.search(pattern, output, re.MULTILINE)]
    values = {
        "tests": test_command,
        "failure": FAILURE,
        "broken": "|".join([_STOPPED_EARLY, *unbuilt]),
        "absent": _ABSENT,
        "summary": _SUMMARY,
        "tip": tip,
        "reach": "64" if overlay else "100000",
        "began": str(began),
        "deadline": str(began + SEARCH_SECONDS),
    }
    lists = {
        "patterns": [re.sub(r"[][\\.*+?(){}|^$]", r"\\\g<0>", _as_printed(test, output)) for test in tests],
        "leaves": [leaf_name(test) for test in tests],
        "overlay": overlay,
    }
    program = (DATA / "triage" / "search.sh").read_text(encoding="utf-8")
    lines = [
        *(f"{name}={shlex.quote(value)}" for name, value in values.items()),
        *(f"{name}=({shlex.join(items)})" for name, items in lists.items()),
        f"before_name={shlex.quote(_BEFORE_NAME)} after_name={shlex.quote(_AFTER_NAME)}",
        *(line.strip() for line in program.split("\n") if line and not line.lstrip().startswith("#")),
    ]
    body, end = "\n".join(lines), "BISECT"
    while end in body.split("\n"):
        end += "_"
    return f"bash <<'{end}'\n{body}\n{end}"


def _as_printed(test: str, output: str) -> str:
    """The longest ending of the id that stands on one line, since some runners print file and suites above it."""
    if test.startswith("/"):
        return test.rpartition("/")[2]
    starts = [0, *(found.end() for found in re.finditer(r" [>›] |::", test))]
    lines = "\n".join(line for line in output.split("\n") if re.search(FAILURE, line))
    endings = [*(test[start:] for start in starts), test.replace("#", r"\#").rpartition(" > ")[2]]
    return next((ending for ending in endings if ending in lines), leaf_name(test))


def read(output: str) -> Found:
    """Also reads the commits of a plain `git log --name-status --format='commit %H'`."""
    found = Found()
    for line in output.split("\n"):
        how, tab, path = line.partition("\t")
        if tab and found.changes:
            found.changes[-1].files[path.rpartition("\t")[2]] = how
            continue
        match line.split():
            case ["tried", commit, verdict, *seen]:
                found.verdicts[commit], found.seen[commit] = verdict, seen
            case ["bad", commit]:
                found.bad = commit
            case ["good", commit]:
                found.good = commit
            case ["written", index] if index.isdecimal():
                found.written.add(int(index))
            case ["commit", commit]:
                found.changes.append(Change(commit, {}))
            case ["late" | "shallow" | "oldest" as flag]:
                found.flags.add(flag)
    return found
