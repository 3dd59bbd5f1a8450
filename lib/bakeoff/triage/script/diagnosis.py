"""How the script triages: read the log, run the tests, and bisect if they fail every time."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from bakeoff.core.steps import Report, Say, Step
from bakeoff.logs.naming import is_test_file, leaf_name
from bakeoff.logs.reading import clean
from bakeoff.logs.runners import read_outcomes
from bakeoff.triage.rehearsal import NO_NETWORK
from bakeoff.triage.script.search import Asking, Run, Search
from bakeoff.triage.suite import among

_MOST_TESTS = 40
#: Every SDK passes on an output of this length whole.
_UNCUT_CHARS = 9000
_ERROR_LINES = "FAIL|ERROR|Error|error|not ok|✖|✕|●"
_NEWEST_CODE = "git log -1 --format=%H -- . ':!*.md' ':!*.rst'"
# An errno is a whole word: ModuleNotFoundError holds ENOTFOUND, and reconnect holds ECONN.
_INFRA = re.compile(
    rf"connection (refused|reset|timed out)|\bECONN(REFUSED|RESET|ABORTED)\b|{NO_NETWORK}|"
    r"no space left|\bENOSPC\b|out of memory|too many open files|permission denied|\bEACCES\b|certificate|"
    r"\b(401|403|502|503)\b.*(unauthori|forbidden|gateway|unavailable)|(secret|token|credential|cache)\b.*"
    r"(not set|missing|empty|expired|corrupt)",
    re.IGNORECASE,
)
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


def _failing(run: Run, logged: list[str]) -> list[str] | None:
    """The log's tests that fail here; none if the run failed and does not say which; None if it passed them."""
    failed = run.outcomes.failed
    if ours := [test for test in failed if among(test, logged)]:
        return ours
    # Other tests' failures are beside the point, unless they kept ours from running or the output was cut.
    finished = run.outcomes.passed_count and not run.outcomes.cut_short
    if failed and logged and finished and len(run.output) < _UNCUT_CHARS:
        return None
    return list(failed) if failed or run.exit_code or run.outcomes.cut_short else None


def diagnose(test_command: str, log_file: str, excerpt: str) -> Asking[Step]:
    read = yield f"grep -a -m 80 -E '{_ERROR_LINES}' {shlex.quote(log_file)}"
    grepped = [clean(line) for line in read.text.split("\n")]
    shown = [line.partition(": ")[2] for line in excerpt.split("\n")]
    logged = list(read_outcomes("\n".join(shown)).failed[:_MOST_TESTS])
    logged += [test for test in read_outcomes("\n".join(grepped)).failed if not among(test, logged)]

    runs = yield from _rerun(test_command)
    if not runs:
        return Say("I could not run the tests, so I have no verdict.")
    failures = [tests for run in runs if (tests := _failing(run, logged)) is not None]
    steady = [test for test in failures[0] if all(test in tests for tests in failures)] if failures else []
    log_errors = _errors([*grepped, *shown])
    cause = _first(_INFRA, _errors(runs[0].output.split("\n")) if failures else log_errors)

    if not failures:
        verdict = _Verdict("infra" if cause else "flaky", logged)
    elif len(failures) < len(runs) or (all(failures) and not steady):
        verdict = _Verdict("flaky", logged or failures[0])
    else:
        verdict = yield from _blame(Search(test_command, steady[:_MOST_TESTS]), logged, bool(cause))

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


def _rerun(test_command: str) -> Asking[list[Run]]:
    """Three runs, or none if they are refused."""
    first = Run((yield test_command))
    if first.exit_code is None:
        return []
    if re.search(r"(?<!\|)\|(?!\|)", test_command) and not first.exit_code and not first.outcomes.failed:
        # The pipe may have hidden a failure, so this run counts only if those without that doubt agree with it.
        strict = f"set -o pipefail; {test_command}"
        second = Run((yield strict))
        if second.exit_code is not None:
            later = [second, Run((yield strict))]
            return later if any(run.exit_code for run in later) else [first, *later]
    runs = [first, Run((yield test_command)), Run((yield test_command))]
    return [run for run in runs if run.exit_code is not None]


def _blame(search: Search, logged: list[str], looks_like_infra: bool) -> Asking[_Verdict]:
    yield from search.run()
    # A long output is cut before we see it, and may have lost the names.
    tests = [test for test in search.tests if test not in search.older] or logged
    if search.ending == "found":
        commit, reason = search.bad, f"In a bisection it fails at {search.bad[:10]}, and not at its parent."
    elif looks_like_infra:
        return _Verdict("infra", tests, "No commit was found at which it began.")
    elif search.ending == "shallow":
        reason = f"It already fails at {search.bad[:10]}, the oldest commit here: the history is too shallow."
        return _Verdict("regression", tests, reason, next_step="Fetch the whole history, and triage again.")
    elif search.ending == "first":
        return _Verdict("infra", tests, "It fails back to the first commit, so the cause seems to lie outside.")
    else:
        commit = search.bad or "".join(re.findall("^[0-9a-f]{40,}", (yield _NEWEST_CODE).text)) or "HEAD"
        reason = "The bisection did not get to its end, so the commit is a guess."
    show = f"git show --first-parent -m --format= {commit}"
    files = (yield f"{show} --name-only").text.split("\n")
    code = [path for path in files if path and (is_test_file(path) or not path.endswith((".md", ".rst", ".txt")))]
    if code and all(map(is_test_file, code)):
        return _Verdict("test-bug", tests, f"{reason} That commit changed only tests.", commit)
    if tests and any(map(is_test_file, code)):
        names = " ".join(f"-e {shlex.quote(leaf_name(test))}" for test in tests)
        if (yield f"{show} | grep -a '^+' | grep -aqwF {names}").exit_code == 0:
            wrote = "That commit wrote the failing tests and changed code, and running can't say which is wrong."
            return _Verdict("test-bug", tests, f"{reason} {wrote}", commit)
    return _Verdict("regression", tests, reason, commit)


def _errors(lines: Iterable[str]) -> list[str]:
    return [line for line in lines if re.search(_ERROR_LINES, line)]


def _first(pattern: re.Pattern[str], lines: list[str]) -> list[str]:
    return [line for line in lines if pattern.search(line[:1000])][:1]
