"""Whether a change made the failing tests pass, or only made them go away."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from bakeoff.logs.naming import is_test_file, leaf_name, same_test
from bakeoff.triage.suite import SuiteRun, among, some


@dataclass(frozen=True)
class Change:
    files: list[str]
    patch: str
    still_exists: Callable[[str], bool]

    def removes(self, name: str) -> bool:
        """Whether fewer lines have the name afterwards."""
        lines = re.findall(rf"^([+-])(?!\+\+ |-- ).*(?<!\w){re.escape(name)}(?!\w)", self.patch, re.MULTILINE)
        return lines.count("-") > lines.count("+")


def fault(report: Mapping[str, Any], before: SuiteRun, after: SuiteRun, change: Change) -> str | None:
    """Tests that failed before and that the report does not name may go on failing."""
    if after.exit_code is None:
        return "bakeoff's own run of the tests did not finish"
    if before.passed:
        return "the tests pass here without the change too, so nothing shows that it fixes them"
    was, now = before.outcomes, after.outcomes
    wanted = [test for test in was.failed if among(test, report["failing_tests"])] or list(was.failed)
    if failing := [test for test in now.failed if test in wanted or test not in was.failed]:
        return f"{some(failing)} failed in bakeoff's own run"
    if not (after.passed or now.failed):
        return f"bakeoff's own run of the tests exited with {after.exit_code}"
    if gone := [file for file in change.files if is_test_file(file) and not change.still_exists(file)]:
        return f"the change deletes {some(gone)}"
    if unrun := [test for test in wanted if not _ran(test, len(wanted), before, after, change)]:
        return f"{some(unrun)} did not run after the change: a test that is skipped or deleted is not fixed"
    edited = [file for file in change.files if is_test_file(file)]
    if edited and report["category"] == "regression" and not (now.passed or now.passed_count):
        return f"the change edits {some(edited)}, and the runner's output does not show that the same tests still run"
    return None


def _ran(test: str, wanted: int, before: SuiteRun, after: SuiteRun, change: Change) -> bool:
    was, now = before.outcomes, after.outcomes
    if any(same_test(test, other) for other in now.passed):
        return True
    if was.passed or any(same_test(test, other) for other in now.skipped) or change.removes(leaf_name(test)):
        # A runner that named the other passing tests would have named this one.
        return False
    if was.passed_count is None and now.passed_count is None:
        return True
    return (now.passed_count or 0) >= (was.passed_count or 0) + wanted


def seen(after: SuiteRun) -> str:
    if after.outcomes.passed or after.outcomes.passed_count:
        return "in bakeoff's own run, the tests that failed ran and passed"
    return "bakeoff's own run of the tests passed, but its output does not say which tests ran: review the patch"
