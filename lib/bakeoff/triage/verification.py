"""Check a verdict by our own runs in clean clones. What the agent ran, or says that it ran, plays no part."""

import re
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal

from bakeoff.cases.case import Case
from bakeoff.core.record import CheckRun, Verification
from bakeoff.isolation.workspace import Workspace
from bakeoff.logs import reading
from bakeoff.logs.naming import leaf_name, same_test
from bakeoff.triage.history import History
from bakeoff.triage.rehearsal import known_fault
from bakeoff.triage.site import NotReady, clean_site
from bakeoff.triage.suite import SuiteRun, among, failed_in, some

Result = Literal["confirmed", "contradicted", "unconfirmed"]
Judgement = tuple[Result, str]
State = Literal["fails", "passes", "absent", "unknown"]

#: Stands for the tests where the runner names none, as after a compile error.
WHOLE_COMMAND = "the test command"
#: More runs are spent before rejecting a verdict than before leaving it open: an even coin fails ten times in a row
#: once in a thousand.
RUNS_THAT_PASS, RUNS_THAT_FAIL, FEWEST_THAT_FAIL = 5, 10, 3
_LOOKS_LIKE_A_TEST = re.compile(r"::| [>›] |(^|[/.])[Tt]est[\w-]")


class _Undecided(Exception):
    pass


def verify(report: Mapping[str, Any], case: Case, passed: Mapping[str, str], seconds: float) -> Verification:
    """`seconds` bounds all the runs together."""
    with Workspace() as workspace:
        verifier = _Verifier(case, History(case, workspace.repo), report, passed, seconds)
        try:
            result, detail = verifier.judge()
        except _Undecided as reason:
            result, detail = "unconfirmed", str(reason)
        except subprocess.CalledProcessError as error:
            result, detail = "unconfirmed", f"git could not read the history: {error.stderr.strip()[-200:]}"
    # A test that lacks its files fails at every commit, whatever CI saw.
    if result == "contradicted" and verifier.doubt:
        result, detail = "unconfirmed", f"{detail}, but our clone differs from CI's. {verifier.doubt}"
    tests = [test for test in verifier.tests if test != WHOLE_COMMAND] if result == "confirmed" else []
    return Verification(result=result, detail=detail, runs=verifier.runs, tests=tests)


class _Verifier:
    def __init__(
        self, case: Case, history: History, report: Mapping[str, Any], passed: Mapping[str, str], seconds: float
    ) -> None:
        self._history = history
        self._case, self._report, self._passed, self._seconds = case, report, passed, seconds
        self._deadline = time.monotonic() + seconds
        self.runs: list[CheckRun] = []
        #: The report's tests that were seen to fail, as the runner names them.
        self.tests: list[str] = []
        #: What a clone lacked, or had from another commit.
        self.doubt: str | None = None

    def judge(self) -> Judgement:
        case, category = self._case, self._report["category"]
        self._now = self._run(case.commit, "the failing commit")
        if fault := known_fault(self._now, case.log):
            raise _Undecided(f"in a clean clone, {fault}")
        named = [test for test in self._report["failing_tests"] if test.strip()]
        seen = [*self._now.outcomes.failed, *failed_in(case.log)]
        if claim := self._false_claim(named[:50], seen):
            return "contradicted", claim
        # A report that names no test, or names them in its own words, can still be contradicted by the log's.
        self._named = [test for test in named if among(test, seen)] or list(failed_in(case.log))
        result, detail = self._flaky() if category == "flaky" else self._steady(category)
        if result == "confirmed" and self.tests != [WHOLE_COMMAND]:
            if not named:
                raise _Undecided(f"the report names no test, though {detail}")
            if others := [test for test in named if not among(test, self.tests)]:
                raise _Undecided(f"our runs show nothing of {some(others)}, which the report names too. {detail}")
        return result, detail

    def _steady(self, category: str) -> Judgement:
        failing = self._failing(self._now)
        if not failing:
            where = "it may need the runner's system" if category != "infra" else "running can't show what CI lacked"
            raise _Undecided(f"the failure does not show here, and {where}")
        return self._infra(failing) if category == "infra" else self._commit(failing, self._report["suspect_commit"])

    def _false_claim(self, named: list[str], seen: list[str]) -> str | None:
        ids = [test for test in named if _LOOKS_LIKE_A_TEST.search(test)]
        for test in (test for test in ids if not among(test, seen)):
            leaf = leaf_name(test)
            printed = leaf in self._now.output or not reading.missing_quotes(self._case.log, [leaf])
            if not (printed or self._history.files_of(test, self._case.commit)):
                return f"there is no test {test} in the log, our run or the repository"
        unrelated = ids and failed_in(self._case.log) and not any(among(test, seen) for test in named)
        if unrelated and all(among(test, self._now.outcomes.passed) for test in ids):
            return f"{some(ids)} failed neither in the log nor here"
        return None

    def _failing(self, run: SuiteRun) -> list[str]:
        """The report's tests that fail in this run, as the runner names them."""
        if not run.outcomes.failed:
            return [] if run.passed else [WHOLE_COMMAND]
        return [test for test in run.outcomes.failed if not self._named or among(test, self._named)]

    def _commit(self, failing: list[str], suspect: str) -> Judgement:
        case, short = self._case, suspect[:10]
        there = self._now if suspect == case.commit else self._run(suspect, "the suspect")
        states = {test: self._state(test, there, suspect) for test in failing}
        broken = [test for test in failing if states[test] == "fails"]
        if not broken:
            if all(
                states[test] == "passes"
                and not self._history.test_changed(None if test == WHOLE_COMMAND else test, suspect)
                for test in failing
            ):
                return "contradicted", f"{some(failing)} passed at {short}, and no later commit changed the test"
            raise _Undecided(f"{some(failing)} was not seen to fail at {short}, but was added or changed later")
        parent = self._history.parent(suspect)
        if parent is None:
            cure = (
                "the history is too shallow, so fetch more of it"
                if self._history.is_shallow()
                else "it is the first commit"
            )
            raise _Undecided(f"{some(broken)} failed at {short}, which has no parent to compare it with: {cure}")
        before = self._run(parent, "the suspect's parent")
        states = {test: self._state(test, before, parent) for test in broken}
        if all(state == "fails" for state in states.values()):
            if not case.setup_command and self._history.dependencies_changed(parent, suspect):
                raise _Undecided(f"{short} changes dependencies, and only --setup-command installs each commit's own")
            return "contradicted", f"{some(broken)} already failed at the parent of {short}"
        # A test that is new beside a failure that has gone may be the same test under another name.
        renamed = set(before.outcomes.failed) - set(there.outcomes.failed)
        turned = [test for test, state in states.items() if state == "passes" or (state == "absent" and not renamed)]
        if not turned:
            raise _Undecided(f"the parent of {short} fails in another way, which hides whether {some(broken)} did")
        self._require_no_chance(turned, suspect, parent, states)
        self.tests = turned
        caveat = "Running confirms the commit, not whether the code or the test is wrong"
        return "confirmed", f"{some(turned)} failed at {short} and not at its parent. {caveat}"

    def _require_no_chance(self, tests: list[str], suspect: str, parent: str, before: Mapping[str, State]) -> None:
        """Two more runs. A flaky test can turn by luck, and an old fault may have been repaired."""
        later = self._history.last_before_failing(suspect)
        run = self._run(later, "the suspect, again" if later == suspect else "a commit since the suspect")
        if other := [test for test in tests if self._state(test, run, later) != "fails"]:
            raise _Undecided(f"{some(other)} did not fail at {later[:10]}: it may be flaky, or have broken again since")
        run = self._run(parent, "the suspect's parent, again")
        if other := [test for test in tests if self._state(test, run, parent) != before[test]]:
            raise _Undecided(f"{some(other)} did not do the same twice at {parent[:10]}, and may be flaky")

    def _flaky(self) -> Judgement:
        run, failures, passes = self._now, 0, 0
        failed: dict[str, None] = {}
        whole_runs: list[SuiteRun] = []
        with suppress(_Undecided):
            while True:
                failing = self._failing(run)
                # A run that broke off before the report's tests has neither passed nor failed them.
                if failing == [WHOLE_COMMAND] and not run.shows_in(self._case.log):
                    break
                if (
                    not failing
                    and run.outcomes.cut_short
                    and not any(among(t, self._named) for t in run.outcomes.passed)
                ):
                    break
                failures, passes = failures + bool(failing), passes + (not failing)
                failed |= dict.fromkeys(failing)
                whole_runs.append(run)
                self.tests = [
                    test
                    for test in failed
                    if any(self._state(test, r, self._case.commit) == "passes" for r in whole_runs)
                ]
                if (failed and self.tests == list(failed)) or failures + passes == RUNS_THAT_FAIL:
                    break
                if not failures and passes == RUNS_THAT_PASS:
                    break
                run = self._run(self._case.commit, "the failing commit, again")
        counted = f"in {failures + passes} clean runs of the failing commit, the tests"
        if steady := [test for test in failed if test not in self.tests]:
            if not passes and failures >= FEWEST_THAT_FAIL:
                return "contradicted", f"{counted} failed every time: {some(steady)} never passed"
            raise _Undecided(f"{counted} failed, and {some(steady)} was not seen to pass. More runs need more time")
        if failed:
            return "confirmed", f"{counted} both passed and failed"
        if passes:
            raise _Undecided(
                f"{counted} passed every time, which is no proof: the failure may need the runner's system"
            )
        raise _Undecided("too few runs got as far as the report's tests: the suite is too slow, or breaks off")

    def _infra(self, failing: list[str]) -> Judgement:
        log = self._case.log
        same = [test for test in failing if test in self._now.also_failed_in(log)]
        if failing == [WHOLE_COMMAND] and self._now.messages and self._now.shows_in(log):
            same = failing
        for commit in self._history.earlier_commits() if same else ():
            run = self._run(commit, "an earlier commit")
            states = {test: self._state(test, run, commit) for test in same}
            if passing := [test for test in same if states[test] == "passes"]:
                return "contradicted", f"{some(passing)} failed here as in the log, and passed at {commit[:10]}"
            if set(states.values()) == {"absent"}:
                break
        raise _Undecided("running can't show what CI lacked, and no earlier commit was seen to pass")

    def _state(self, test: str, run: SuiteRun, commit: str) -> State:
        """Of a test that fails at the failing commit."""
        outcomes = run.outcomes
        if test == WHOLE_COMMAND:
            return "passes" if run.passed else "fails" if run.fails_like(self._now) else "unknown"
        if test in outcomes.failed:
            return "fails"
        if any(same_test(test, other) for other in outcomes.passed):
            return "passes"
        if any(same_test(test, other) for other in outcomes.skipped) or not self._history.files_of(test, commit):
            return "absent"
        unloaded = any(same_test(other, test) for other in outcomes.failed)
        return "unknown" if unloaded or outcomes.cut_short or not (run.passed or outcomes.failed) else "passes"

    def _run(self, commit: str, purpose: str) -> SuiteRun:
        started = time.monotonic()
        try:
            with clean_site(self._case, commit, self._passed, max(0, self._deadline - started)) as site:
                run = site.run_tests(max(0, self._deadline - time.monotonic()))
                gaps = [gap.text for gap in site.gaps if gap.can_break_tests]
                self.doubt = self.doubt or next(iter(gaps), site.stale)
                output = run.output[-2000:].replace(str(site.workspace.root), "<scratch>")
        except NotReady as fault:
            raise _Undecided(f"at {commit[:10]}, {fault}") from None
        self.runs.append(
            CheckRun(
                commit=commit,
                purpose=purpose,
                exit_code=run.exit_code,
                failed_tests=list(run.outcomes.failed[:50]),
                seconds=round(time.monotonic() - started, 2),
                output=output,
            )
        )
        if run.exit_code is None:
            raise _Undecided(f"the suite is too slow to rerun within {self._seconds:g} s: raise --timeout")
        return run
