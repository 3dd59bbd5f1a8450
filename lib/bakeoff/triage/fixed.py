"""Whether a change made the failing tests pass, or only made them go away."""

from collections.abc import Callable, Iterator, Sequence

from bakeoff.logs.naming import same_test
from bakeoff.triage.suite import SuiteRun, among, some

_UNFINISHED = "bakeoff's own run of the tests did not finish"
UNNAMED = "bakeoff's own run names no test that passed: have the test command write a JUnit XML report"


def nothing_to_fix(before: SuiteRun) -> str | None:
    if before.passed:
        return "the tests pass here without the change too, so nothing shows that it fixes them"
    return _UNFINISHED if before.exit_code is None else None


def fault(
    named: Sequence[str], before: SuiteRun, after: SuiteRun, last_good: Callable[[], SuiteRun], reverts: bool = False
) -> str | None:
    """Tests that failed before and that the report has not `named` may go on failing.

    `last_good` is a run at the suspect's parent. A change that `reverts` the suspect takes that commit's tests away.
    """
    if reason := nothing_to_fix(before) or (after.exit_code is None and _UNFINISHED):
        return reason
    was, now = before.outcomes, after.outcomes
    wanted = [test for test in was.failed if among(test, named)] or list(was.failed)
    excused = set(was.failed) - set(wanted)
    if failing := [test for test in now.failed if test not in excused]:
        return f"{some(failing)} failed in bakeoff's own run"
    if not (after.passed or now.failed):
        return f"bakeoff's own run of the tests exited with {after.exit_code}"
    if not after.names_a_test:
        return UNNAMED
    if unseen := not_passed(list(_stood_for(wanted, after, last_good)), after):
        return f"{some(unseen)} was not seen to run and pass: a test that is skipped, renamed or deleted is not fixed"
    lost = not_passed(was.passed, after)
    if lost and reverts:
        lost = [test for test in lost if test in last_good().outcomes.passed]
    if lost:
        return f"{some(lost)} passed before the change, and was not seen to run after it"
    return None


def _stood_for(wanted: Sequence[str], after: SuiteRun, last_good: Callable[[], SuiteRun]) -> Iterator[str]:
    """What did not load or build names no test. It stands for the tests in it that passed before it broke."""
    if not wanted:
        yield from last_good().outcomes.passed or [*after.outcomes.passed, *after.outcomes.skipped]
    for failure in not_passed(wanted, after):
        earlier = [test for test in last_good().outcomes.passed if same_test(failure, test)]
        present = [test for test in (*after.outcomes.passed, *after.outcomes.skipped) if same_test(failure, test)]
        yield from earlier or present or [failure]


def not_passed(tests: Sequence[str], run: SuiteRun) -> list[str]:
    """Both ways round, `same_test` forgives only such a thing as a doctest's new line number."""
    passed, skipped = set(run.outcomes.passed), set(run.outcomes.skipped)
    others = passed - set(tests)
    return [
        test
        for test in tests
        if test in skipped
        or not (test in passed or any(same_test(test, other) and same_test(other, test) for other in others))
    ]
