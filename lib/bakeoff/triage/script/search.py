"""How the script runs the tests, and bisects with them in a copy of the repository."""

import re
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from bakeoff.core.steps import ToolResult
from bakeoff.logs.reading import clean
from bakeoff.logs.runners import read_outcomes
from bakeoff.triage.suite import among, with_pipefail

T = TypeVar("T")
#: Yields a shell command, and is sent its result.
Asking = Generator[str, ToolResult, T]
Verdict = Literal["good", "bad", "skip"]

#: Each try is a turn, of which a triage has 30.
_STEPS_BACK = (0, 1, 2, 4, 16, 64, 256)
_IN_COPY = 'cd "$TMPDIR/copy" || exit; '
# `cp` fails on a sandbox's stand-in files, and copies the rest. Python trusts bytecode of the same size and second.
_COPY = (
    f'cp -a . "$TMPDIR/copy" 2>/dev/null; {_IN_COPY}'
    "[ ! -f .gitmodules ] || git submodule -q init; "
    'git ls-files -z --recurse-submodules "*.py" | sed -z "s|[^/]*$|__pycache__|" | xargs -0 rm -rf; '
    "git rev-list --first-parent -n 257 HEAD | cut -c-12; git rev-parse --is-shallow-repository"
)
# The commit is named last, since an SDK may keep only the end of a long output.
_TRY = (
    "git checkout -qf --detach {commit} || exit; [ ! -f .gitmodules ] || git submodule -q update --init --no-fetch; "
    'PYTHONDONTWRITEBYTECODE=1 {tests} 2>&1; code=$?; echo; echo "tried $(git rev-parse HEAD)"; exit $code'
)


class Run:
    def __init__(self, result: ToolResult) -> None:
        self.exit_code = result.exit_code
        self.output = "\n".join(map(clean, result.text.split("\n")))
        self.outcomes = read_outcomes(self.output)

    def verdict(self, tests: list[str]) -> Verdict:
        """Bad if all of the tests fail, and to be skipped if they could not run. With none, the exit code decides."""
        failed = self.outcomes.failed
        if not tests:
            return "bad" if self.exit_code else "good"
        if set(tests) <= set(failed):
            return "bad"
        unloaded = any(among(other, tests) for other in failed if other not in tests)
        return "skip" if unloaded or self.outcomes.cut_short or (self.exit_code and not failed) else "good"


@dataclass
class Search:
    test_command: str
    tests: list[str]
    #: The oldest commit at which all of the tests were seen to fail.
    bad: str = ""
    #: `first` and `shallow`: they fail back to the oldest commit. `unclear`: the commit before `bad` was not judged.
    ending: Literal["found", "first", "shallow", "unclear"] = "unclear"
    #: The tests that also fail at the last good commit.
    older: list[str] = field(default_factory=list)
    _said: str = ""

    def run(self) -> Asking[None]:
        listed = (yield _COPY).text.split()
        commits = [word for word in listed if re.fullmatch("[0-9a-f]{12}", word)]
        for commit in dict.fromkeys(commits[min(steps, len(commits) - 1)] for steps in _STEPS_BACK if commits):
            verdict = yield from self._try(_IN_COPY, commit)
            # Unless the failure shows in the copy too, a pass there means nothing.
            if not self.bad:
                return
            if verdict == "good":
                return (yield from self._bisect(f"start --no-checkout {self.bad} {commit} --"))
        if commits and self.bad.startswith(commits[-1]) and len(commits) <= _STEPS_BACK[-1]:
            self.ending = "shallow" if "true" in listed else "first"

    def _bisect(self, move: str) -> Asking[None]:
        while True:
            step = f"said=$(LC_ALL=C git bisect {move}); case $said in Bisecting*) ;; *) echo $said; exit;; esac; "
            if not (verdict := (yield from self._try(_IN_COPY + step, "BISECT_HEAD"))):
                self.ending = "found" if self._said.startswith(f"{self.bad} is the first") else "unclear"
                return
            move = f"{verdict} BISECT_HEAD"

    def _try(self, before: str, commit: str) -> Asking[Verdict | None]:
        run = Run((yield before + _TRY.format(commit=commit, tests=with_pipefail(self.test_command))))
        self._said = run.output
        if not (tried := re.findall(r"^tried ([0-9a-f]+)$", run.output, re.MULTILINE)):
            return None
        if (verdict := run.verdict(self.tests)) == "bad":
            self.bad = tried[-1]
        elif verdict == "good":
            self.older = [test for test in self.tests if test in run.outcomes.failed]
        return verdict
