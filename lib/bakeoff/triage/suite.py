"""One run of the test command, and how it compares with the CI log."""

import re
import shlex
import signal
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from bakeoff.core.turn import Command
from bakeoff.logs import reading
from bakeoff.logs.naming import same_test
from bakeoff.logs.runners import Outcomes, Reported, read_outcomes
from bakeoff.triage.reports import Reports

_ERROR = re.compile(r"^E {2,}\S|\w*(?:Error|Exception)\b|\b(?:error|fatal|panic(?:ked)?)\b|^FAIL|^not ok")
#: What a build tool says of any failure below it, and a summary's counts.
_SAYS_NOTHING = re.compile(r"make(\[\d+\])?: \*\*\*|npm (ERR!|error)|error Command failed|.* in [\d.]+ ?s\b")
#: What differs between two machines: paths, numbers and addresses.
_VARYING = re.compile(r"\S*[/\\]\S*|0x[0-9a-f]+|\d+")
_MOST_MESSAGES = 200


def with_pipefail(test_command: str) -> str:
    """So that `pytest | tee out` fails when pytest does."""
    return f"bash -o pipefail -c {shlex.quote(test_command)}"


@dataclass(frozen=True)
class SuiteRun:
    output: str
    #: None if it was stopped.
    exit_code: int | None
    reported: Reported | None = None

    @cached_property
    def outcomes(self) -> Outcomes:
        return read_outcomes(self.output, self.reported)

    @property
    def passed(self) -> bool:
        """By the ids too, which `|| true` can't hide. SIGPIPE only means that a `| head` had seen enough."""
        return self.exit_code in (0, 128 + signal.SIGPIPE) and not self.outcomes.failed

    @property
    def names_a_test(self) -> bool:
        return bool(self.outcomes.passed or self.outcomes.skipped or self.outcomes.failed)

    @cached_property
    def messages(self) -> list[str]:
        """What it says went wrong, or else its last line, each as its longest stretch that no machine would change."""
        lines = [line for line in (reading.clean(line[:500]).strip() for line in self.output.split("\n")) if line]
        telling = [line for line in lines if not _SAYS_NOTHING.match(line)]
        chosen = [line for line in telling if _ERROR.search(line)][-_MOST_MESSAGES:] or telling[-1:]
        stretches = (max(_VARYING.split(line), key=len).strip() for line in chosen)
        return list(dict.fromkeys(filter(None, stretches)))

    def fails_like(self, other: "SuiteRun") -> bool:
        return self.exit_code == other.exit_code and set(self.messages) >= set(other.messages)

    def shows_in(self, log: Path) -> bool:
        """Whether the log has any of its messages. A run that fails in silence can't be told from the log's."""
        return not self.messages or len(reading.missing_quotes(log, self.messages)) < len(self.messages)

    def also_failed_in(self, log: Path) -> list[str]:
        logged = failed_in(log)
        exact = set(logged)
        return [test for test in self.outcomes.failed if test in exact or any(same_test(t, test) for t in logged[:200])]


def run_suite(
    run: Callable[[str, float], Command], test_command: str, repo: Path, temporary: Path, timeout: float
) -> SuiteRun:
    """`run` starts a command in the sandbox, whose temporary folder is `temporary`."""
    with Reports.asked_for(repo, temporary) as reports:
        done = run(reports.command(with_pipefail(test_command)), timeout)
        return SuiteRun(reports.without_traces(done.output), done.exit_code, reports.read())


def failed_in(log: Path) -> tuple[str, ...]:
    status = log.stat()
    return _failed_in(log, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=32)
def _failed_in(log: Path, _size: int, _modified: int) -> tuple[str, ...]:
    found = (read_outcomes(reading.clean(block + "\n")).failed for _, block in reading.blocks(log))
    return tuple(dict.fromkeys(test for tests in found for test in tests))


def among(test: str, others: Sequence[str]) -> bool:
    return test in others or any(same_test(test, other) or same_test(other, test) for other in others)


def some(tests: Sequence[str]) -> str:
    return tests[0][:200] + (f" and {len(tests) - 1} more" if len(tests) > 1 else "")
