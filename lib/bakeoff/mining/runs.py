"""The test command at any commit, in a clean clone and our own sandbox."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from bakeoff.cases.case import Case
from bakeoff.core.stored import write_atomically
from bakeoff.isolation.redact import Redactor
from bakeoff.triage.site import clean_site
from bakeoff.triage.suite import SuiteRun, among
from bakeoff.triage.verification import WHOLE_COMMAND


class TooSlow(Exception):
    pass


class Runs:
    def __init__(self, blank: Case, passed: Mapping[str, str], seconds: float) -> None:
        """`blank` has the user's repository and commands."""
        self.blank, self._passed, self._seconds = blank, passed, seconds
        self._known: dict[str, SuiteRun] = {}
        self.count = 0

    def at(self, commit: str, store: Path | None = None) -> SuiteRun:
        if commit not in self._known:
            self._known[commit] = self.again(commit, store)
        return self._known[commit]

    def again(self, commit: str, store: Path | None = None) -> SuiteRun:
        """`store` holds a commit that the user's repository does not. Raises `NotReady` or `TooSlow`."""
        case = replace(self.blank, repo=store, dependencies_from=self.blank.repo) if store else self.blank
        self.count += 1
        with clean_site(case, commit, self._passed, self._seconds) as site:
            run = site.run_tests(self._seconds)
            redactor = Redactor(site.workspace.placeholders, self._passed.values())
        if run.exit_code is None:
            raise TooSlow(f"the tests did not finish in {self._seconds:g} s: raise --timeout")
        return replace(run, output=redactor.text(run.output))

    def save(self, run: SuiteRun, log: Path) -> None:
        write_atomically(log, f"$ {self.blank.test_command}\n{run.output}\nExit code {run.exit_code}\n")


def failures(run: SuiteRun) -> list[str]:
    return [] if run.passed else list(run.outcomes.failed) or [WHOLE_COMMAND]


def ran_to_its_end(run: SuiteRun) -> bool:
    return run.passed or bool(run.outcomes.failed and run.outcomes.passed_count and not run.outcomes.cut_short)


def passing(tests: list[str], run: SuiteRun) -> list[str]:
    """Those of the tests, or files of tests, that pass in this run. One that was deleted or skipped does not."""
    listed = run.outcomes.passed

    def passes(test: str) -> bool:
        if test == WHOLE_COMMAND:
            return run.passed
        if among(test, run.outcomes.failed):
            return False
        return among(test, listed) if listed else ran_to_its_end(run) and not among(test, run.outcomes.skipped)

    return list(filter(passes, tests))
