"""How the script triages: read the log, run the tests, and bisect if they fail every time."""

import re
import shlex
from collections.abc import Generator, Iterable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import TypeVar

from bakeoff.core.steps import Report, Say, Step, ToolResult
from bakeoff.logs.naming import is_test_file, leaf_name
from bakeoff.logs.reading import clean
from bakeoff.logs.runners import read_outcomes
from bakeoff.triage.script import search
from bakeoff.triage.suite import among

T = TypeVar("T")
#: Yields a shell command, and is sent its result.
Asking = Generator[str, ToolResult, T]

_MOST_TESTS = 40
#: Every SDK passes on an output of this length whole.
_UNCUT_CHARS = 9000
_ERROR_LINES = "FAIL|ERROR|Error|error|not ok|✖|✕|●"
_HISTORY = "git log -n 20 --name-status --format='commit %H'"
# An errno is a whole word: ModuleNotFoundError holds ENOTFOUND, and reconnect holds ECONN.
_NO_NETWORK = re.compile(r"\b(ENOTFOUND|EAI_AGAIN)\b|name resolution|network is unreachable", re.IGNORECASE)
_INFRA = re.compile(
    rf"connection (refused|reset|timed out)|\bECONN(REFUSED|RESET|ABORTED)\b|{_NO_NETWORK.pattern}|"
    r"no space left|\bENOSPC\b|out of memory|too many open files|permission denied|\bEACCES\b|certificate|"
    r"\b(401|403|502|503)\b.*(unauthori|forbidden|gateway|unavailable)|(secret|token|credential|cache)\b.*"
    r"(not set|missing|empty|expired|corrupt)",
    re.IGNORECASE,
)
_FILE = re.compile(r"[\w./-]+\.(?:py|[cm]?[jt]sx?|go|rs)\b")
_NEXT_STEPS = {
    "regression": "Review {commit}, and fix or revert it.",
    "test-bug": "Correct the test that {commit} changed.",
    "flaky": "Rerun the job, and quarantine the test until its source of chance is removed.",
    "infra": "Have the runner checked, and then rerun the job.",
}


@dataclass(frozen=True)
class _Verdict:
    category: str
    tests: list[str]
    reason: str = ""
    commit: str = "unknown"
    next_step: str = ""


@dataclass(frozen=True)
class _Failure:
    """A failure that showed in every run here."""

    test_command: str
    tests: list[str]
    output: str
    began: int
    #: Tests that failed in CI, but not every time here.
    unsteady: list[str]


class _Run:
    def __init__(self, result: ToolResult) -> None:
        self.exit_code = result.exit_code
        self.output = "\n".join(map(clean, result.text.split("\n")))
        self.outcomes = read_outcomes(self.output)

    def failing(self, logged: list[str]) -> list[str] | None:
        """The log's tests that fail here; none if the run failed and does not say which; None if it passed them."""
        failed = self.outcomes.failed
        if ours := [test for test in failed if among(test, logged)]:
            return ours
        # Other tests' failures are beside the point, unless they kept ours from running or the output was cut.
        finished = self.outcomes.passed_count and not self.outcomes.cut_short
        if failed and logged and finished and len(self.output) < _UNCUT_CHARS:
            return None
        return list(failed) if failed or self.exit_code or self.outcomes.cut_short else None


def diagnose(test_command: str, log_file: str, excerpt: str) -> Asking[Step]:
    read = yield f"date +%s; grep -a -m 80 -E '{_ERROR_LINES}' {shlex.quote(log_file)}"
    began, _, matches = read.text.partition("\n")
    grepped = [clean(line) for line in matches.split("\n")]
    shown = [line.partition(": ")[2] for line in excerpt.split("\n")]
    logged = list(read_outcomes("\n".join(shown)).failed[:_MOST_TESTS])
    logged += [test for test in read_outcomes("\n".join(grepped)).failed if not among(test, logged)]

    runs = yield from _rerun(test_command)
    if not runs:
        return Say("I could not run the tests, so I have no verdict.")
    failures = [tests for run in runs if (tests := run.failing(logged)) is not None]
    steady = [test for test in failures[0] if all(test in tests for tests in failures)] if failures else []
    log_errors = _errors([*grepped, *shown])
    cause = _first(_INFRA, _errors(runs[0].output.split("\n")) if failures else log_errors)

    if not failures:
        verdict = _Verdict("infra" if cause else "flaky", logged)
    elif len(failures) < len(runs) or (all(failures) and not steady):
        verdict = _Verdict("flaky", logged or failures[0])
    else:
        unsteady = [test for test in logged if steady and not among(test, steady)]
        # A long output is cut before we see it, and may have lost the names.
        tests, output = (steady, runs[0].output) if steady else (logged, "\n".join([runs[0].output, *grepped]))
        start = int(began) if began.isdecimal() else 0
        verdict = yield from _blame(_Failure(test_command, tests[:_MOST_TESTS], output, start, unsteady), bool(cause))

    leaves = [leaf_name(test) for test in verdict.tests]
    naming = [line for line in log_errors if any(leaf in line for leaf in leaves) and not line.startswith("_")]
    telling = naming or log_errors or shown[-1:]
    quotes = [*(cause if verdict.category == "infra" else []), *telling[:2]]
    summary = f"The tests failed in {len(failures)} of {len(runs)} runs here. {verdict.reason}".strip()
    quoted = dict.fromkeys(f"> {line.strip()[:200]}" for line in quotes if line.strip())
    return Report(
        {
            "category": verdict.category,
            "failing_tests": verdict.tests[:20],
            "suspect_commit": verdict.commit,
            "evidence": "\n".join([summary, *quoted]),
            "next_step": verdict.next_step or _NEXT_STEPS[verdict.category].format(commit=verdict.commit[:10]),
        }
    )


def _rerun(test_command: str) -> Asking[list[_Run]]:
    """Three runs, or none if they are refused."""
    first = _Run((yield test_command))
    if first.exit_code is None:
        return []
    if re.search(r"(?<!\|)\|(?!\|)", test_command) and not first.exit_code and not first.outcomes.failed:
        # The pipe may have hidden a failure, so this run counts only if those without that doubt agree with it.
        strict = f"set -o pipefail; {test_command}"
        second = _Run((yield strict))
        if second.exit_code is not None:
            later = [second, _Run((yield strict))]
            return later if any(run.exit_code for run in later) else [first, *later]
    runs = [first, _Run((yield test_command)), _Run((yield test_command))]
    return [run for run in runs if run.exit_code is not None]


def _blame(failure: _Failure, looks_like_infra: bool) -> Asking[_Verdict]:
    tests = failure.tests
    found = search.read((yield search.command(failure.test_command, tests, failure.output, failure.began)).text)
    if found.certain:
        return (yield from _explain(failure, found))
    if looks_like_infra:
        return _Verdict("infra", tests, "No commit was found at which it began.")
    if found.verdicts.get(found.bad) == "bad" and found.changes:
        why = "The search ran out of time" if "late" in found.flags else "The tests can't run at the commits before it"
        return _guess(failure, found.changes, f"It fails at {found.bad[:10]}. {why}")
    if "shallow" in found.flags:
        reason = f"It already fails at {found.bad[:10]}, the oldest commit here: the history is too shallow."
        return _Verdict("regression", tests, reason, next_step="Fetch the whole history, and triage again.")
    if "oldest" in found.flags and failure.unsteady:
        return _Verdict("flaky", failure.unsteady, "Those tests have always failed, and the ones named here pass.")
    if "oldest" in found.flags and found.verdicts:
        reason = "It fails at each commit tried, back to the first, so the cause seems to be outside the repository."
        return _Verdict("infra", tests, reason)
    if "oldest" in found.flags:
        return _Verdict("regression", tests, "The repository has only this commit.", found.bad)
    if "late" in found.flags:
        why = "The search ran out of time"
    else:
        why = "It did not fail in a copy of the repository" if found.bad else "I could not bisect here"
    history = search.read((yield f"{_HISTORY} {found.bad}".strip()).text)
    return _guess(failure, history.changes, why)


def _explain(failure: _Failure, found: search.Found) -> Asking[_Verdict]:
    """The verdict on a commit at which tests began to fail. One that only brought the tests may be innocent."""
    [change], before = found.changes, found.seen[found.good]
    fresh = [index for index in range(len(failure.tests)) if str(index) not in before]
    tests = [failure.tests[index] for index in fresh]
    reason = f"In a bisection it fails at {found.bad[:10]}, and not at its parent."
    if older := len(failure.tests) - len(tests):
        reason += f" {older} more of the failing tests already failed there."
    test_files = [path for path, how in change.files.items() if is_test_file(path) and how != "D"]
    if not (test_files and fresh and found.written.issuperset(fresh)):
        return _Verdict(_category(change), tests, reason, found.bad)

    if _category(change) == "test-bug" or "failures" in before:
        again = search.command(failure.test_command, tests, failure.output, failure.began, found.bad, test_files)
        earlier = search.read((yield again).text)
        if earlier.certain and earlier.bad != found.bad and _category(earlier.changes[0]) == "regression":
            reason = (
                f"The tests were added or renamed in {found.bad[:10]}. Copied into older commits, they fail at "
                f"{earlier.bad[:10]}, and not at its parent."
            )
            return _Verdict("regression", failure.tests if older else tests, reason, earlier.bad)
    if _first(_NO_NETWORK, _errors(failure.output.split("\n"))):
        return _Verdict("infra", tests, "The tests need the network, and were never seen to pass without it.")
    verdict = _Verdict("test-bug", tests, f"{reason} That commit wrote the failing tests.", found.bad)
    if _category(change) == "test-bug":
        return verdict
    return replace(verdict, reason=f"{verdict.reason} It changed code too, and running can't say which is wrong.")


def _guess(failure: _Failure, changes: list[search.Change], why: str) -> _Verdict:
    """The newest commit that touches a file named in the failure, or its namesake; else the newest with code."""
    named = {_subject(path) for line in failure.output.split("\n") for path in _FILE.findall(line[:500])}
    related = [change for change in changes if named & set(map(_subject, _code(change)))]
    change = next(iter(related or list(filter(_code, changes)) or changes), search.Change("unknown", {}))
    reason = f"{why}, so the commit is a guess from the names of the files that it changed."
    return _Verdict(_category(change), failure.tests, reason, change.commit)


def _code(change: search.Change) -> list[str]:
    return [path for path in change.files if is_test_file(path) or not path.endswith((".md", ".rst", ".txt"))]


def _category(change: search.Change) -> str:
    code = _code(change)
    return "test-bug" if code and all(map(is_test_file, code)) else "regression"


def _subject(path: str) -> str:
    """`tests/test_tax.py`, `tax.test.js`, `src/tax.py` and `tax/__init__.py` are all about tax."""
    file = PurePosixPath(path)
    return file.parent.name if file.stem == "__init__" else re.sub(r"^test_|[._](test|spec)$", "", file.stem)


def _errors(lines: Iterable[str]) -> list[str]:
    return [line for line in lines if re.search(_ERROR_LINES, line)]


def _first(pattern: re.Pattern[str], lines: list[str]) -> list[str]:
    return [line for line in lines if pattern.search(line[:1000])][:1]
