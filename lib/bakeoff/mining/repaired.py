"""A commit whose tests failed, and which the next one repaired. The repair tells whether code or test was wrong."""

from dataclasses import replace

from bakeoff.cases.case import Case
from bakeoff.mining.runs import Runs, failures, passing, ran_to_its_end
from bakeoff.mining.sheet import Sheet
from bakeoff.mining.store import Store
from bakeoff.triage.suite import SuiteRun
from bakeoff.triage.verification import WHOLE_COMMAND

MOST_STEPS_BACK = 20


def case_id(failing: str) -> str:
    return f"failed-{failing[:10]}"


def find(repair: str, failing: str, store: Store, runs: Runs, sheet: Sheet) -> Case | None:
    run = runs.at(failing)
    tests = passing(failures(run), runs.at(repair)) if failures(run) else []
    if not tests:
        return None
    case = replace(runs.blank, id=case_id(failing), commit=failing, log=sheet.log(case_id(failing)))
    second = runs.again(failing)
    if passing(tests, second):
        case = replace(case, category="flaky", label_source="reruns: this commit both passed and failed")
    elif not _failing(tests, second, run) or passing(tests, runs.again(repair)) != tests:
        return None
    else:
        case = _labelled(case, tests, repair, store, runs)
    runs.save(run, case.log)
    return case


def _labelled(case: Case, tests: list[str], repair: str, store: Store, runs: Runs) -> Case:
    def unlabelled(reason: str) -> Case:
        return replace(case, label_source=f"none: {repair[:10]} repaired it, but {reason}")

    suspect = _first_failing(tests, case.commit, store, runs)
    if suspect is None:
        return unlabelled("no commit was seen to break it, so today's dependencies may be the cause")
    if (older := set(failures(runs.at(case.commit))) - set(tests)) and not older <= set(failures(runs.at(repair))):
        return unlabelled("it also removed or renamed a failing test")
    case, change = replace(case, suspect_commit=suspect), store.change(case.commit, repair)
    if any(test.startswith(f"{file}::") for test in tests for file in change.code):
        return unlabelled("it changed a file that holds both the code and its test")

    def is_enough(files: list[str]) -> bool:
        if files == [*change.tests, *change.code, *change.other]:
            return True
        part = files and store.commit(store.with_files(case.commit, files, repair), "A part of the repair")
        return bool(part) and passing(tests, runs.at(str(part), store.folder)) == tests

    by_code, by_tests = (bool(files) and is_enough(files) for files in (change.code, change.tests))
    if by_code == by_tests:
        return unlabelled("running does not show whether the code or the test was wrong")
    if by_code and not store.change(store.parents(suspect)[0], suspect).code:
        return unlabelled(f"{suspect[:10]} changed no code, and may only have shown an older fault")
    source = f"repair: the change of {repair[:10]} to the {'code' if by_code else 'tests'} made it pass"
    return replace(case, category="regression" if by_code else "test-bug", label_source=source)


def _first_failing(tests: list[str], commit: str, store: Store, runs: Runs) -> str | None:
    """Step by step and into merges, since a history that was red for other reasons too would mislead a bisection."""
    logged = runs.at(commit)
    for _ in range(MOST_STEPS_BACK):
        parents = store.parents(commit)
        earlier = next((parent for parent in parents if _failing(tests, runs.at(parent), logged)), None)
        if earlier is None:
            sound = all(passing(tests, runs.at(p)) == tests or ran_to_its_end(runs.at(p)) for p in parents)
            return commit if parents and sound else None
        commit = earlier
    return None


def _failing(tests: list[str], run: SuiteRun, logged: SuiteRun) -> bool:
    if tests == [WHOLE_COMMAND]:
        return not run.passed and run.fails_like(logged)
    return not set(tests).isdisjoint(run.outcomes.failed)
