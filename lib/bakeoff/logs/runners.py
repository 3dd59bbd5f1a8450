"""Which tests failed and passed: by the runners' reports where there are any, and else by what they printed."""

import json
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from bakeoff.logs.naming import last_word, same_test

Status = Literal["failed", "passed", "skipped"]
#: A line's number, and what it says of which test.
Mention = tuple[int, Status, str]

#: No runner prints a longer id. Cutting lines here bounds what each pattern can cost.
_LINE_CHARS = 1000
_DEEPEST_SUITE = 20
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_FAILED = {"FAILED", "ERROR", "FAIL", "SUBFAILED", "SUBFAIL", "not ok", "unexpected success", "✖", "✕", "×", "fail"}
_PASSED = {"PASSED", "XPASS", "PASS", "ok", "✔", "✓", "√", "pass"}

_PYTEST_WORD = "FAILED|ERROR|PASSED|XPASS|XFAIL|SKIPPED"
_PYTEST_SUMMARY = re.compile(rf"(?:\[gw\d+\] (?:\[ *\d+%\] )?)?({_PYTEST_WORD}) (?![\s(\[])(.+)")
_PYTEST_SUBTEST = re.compile(r"(SUBFAIL(?:ED)?)[ (\[].*? (\S+\.py::.+)")
_PYTEST_VERBOSE = re.compile(rf"([^\s:]+\.\w+::\S.*?)(?: <- \S+)? ({_PYTEST_WORD})(?: \(.*\))?(?: +\[[ \d%/]+\])?")
#: Where pytest-timeout ends the whole process, only the stack says which test it was in.
_PYTEST_FRAME = re.compile(r'  File "(.+\.py)", line \d+, in (\w+)')
_PYTEST_HEADING = re.compile(r"_+ (?:ERROR (?:at \w+ of|collecting) )?([\w./-]+(?:\[.*\])?)(?: \(.*\))? _+")
_UNITTEST = re.compile(r"(?:(FAIL|ERROR): )?([\w.]+) \((\w+(?:\.\w+)+)\)")
_UNITTEST_RESULT = re.compile(r" \.\.\. (ok|FAIL|ERROR|skipped|expected failure|unexpected success)(?: ['\"].*)?$")
_SCRIPT = r"\S+\.[cm]?[jt]sx?"
_JEST_FILE = re.compile(rf" ?(?:FAIL|PASS) +(?:\S+ +)?({_SCRIPT})(?: \(.*\))?")
_JEST_TEST = re.compile(r"([✓√✕×]|○ skipped|✎ todo) (.+?)(?: \([\d.]+ ?m?s\))?")
_VITEST = re.compile(
    rf" ?(FAIL|[✓×↓□]) +(?:\|[^|]+\| +)?(?:({_SCRIPT} > .+?)(?: \d+ms(?: \(.*\))?)?|({_SCRIPT}) \[ .+ \])"
)
_TAP = re.compile(r"(ok|not ok) \d+ (?:- )?(.+?)(?: # ((?i:skip|todo)\b.*|time=.*))?")
_NODE_SPEC = re.compile(r"([✔✖﹣⚠▶]) (.+) \([\d.]+ms\)( # .*)?")
_MOCHA_FAILURE = re.compile(r"  \d+\) ?(.*)")
_BUN = re.compile(r"\((pass|fail|skip|todo)\) (.+?)(?: \[[\d.]+m?s\])?")
_RSPEC = re.compile(r"rspec '?(?:\./)?(\S+?\.rb)[\[:]\S+ # (.+)")
_CTEST = re.compile(r"\s*(?:\d+/\d+ )?Test +#\d+: (.+?) \.+ *(?:\*\*\*)?(\w.*?) +[\d.]+ sec")
#: A test's own output may end without a line break.
_GO = re.compile(r"--- (FAIL|PASS|SKIP): (\S+) \([\d.]+s\)")
_GO_PACKAGE = re.compile(r"(?:ok|FAIL)\s+(\S+)\s+(?:[\d.]+s|\(cached\)|(\[(?:build|setup) failed\]))")
_GO_RUNNING = re.compile(r"\s+(\S+) \([\dhms.]+\)")
_NEXTEST = re.compile(r"\s*(?:TRY \d+ )?([A-Z][A-Z+ -]*?)(?: \d+/\d+)? \[ *(?:[\d.]+s)?\] (?:\([^)]*\) )?(\S+) +(\S.*)")
_NEXTEST_WORDS = {"PASS": "PASS", "LEAK": "PASS", "FLAKY": "PASS", "TIMEOUT-PASS": "PASS", "SKIP": "SKIP"}
_CARGO = re.compile(r"test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)\b")
_CARGO_FAILURE = re.compile(r"---- (.+) stdout ----")

_PASSED_COUNT = re.compile(
    r"(?:=+ )?(?:\d+ [a-z ]+, )*(\d+) passed(?:, \d+ [a-z ]+)* in [\d.]+ ?s"
    r"|\s*Tests:? +(?:\d+ \w+(?:,| \|) )*(\d+) passed"
    r"|[#ℹ] pass +(\d+)$"
    r"|test result: \w+\. (\d+) passed"
    r"|  (\d+) passing \("
    r"| +Summary \[.*\] [\d/]+ tests? run: (\d+) passed"
)
_NONE_PASSED = re.compile(
    r"(?:=+ )?(?:no tests ran|\d+ (?:failed|errors?|skipped|deselected|xfailed|xpassed|warnings?)(?:, \d+ [a-z ]+)*)"
    r" in [\d.]+ ?s|\s*Tests:? +(?:\d+ (?:failed|skipped|todo|total)|no tests)"
)
_CUT_SHORT = re.compile(
    r"!+ (?:stopping after|Interrupted|xdist\S+Interrupted|KeyboardInterrupt|_pytest\.outcomes\.Exit)"
    r"|ImportError while loading conftest|INTERNALERROR>|ERROR: (?:file or directory )?not found|Bail out!"
    r"|Test Suites: .* \d+ of \d+ total|error: could not compile|panic: |FAIL\s+\S+ \[(?:build|setup) failed\]"
    r"| +Summary \[.*\] \d+/\d+ tests? run"
)
_VITEST_TOTAL = re.compile(r"\s*(?:Tests|Test Files) +(\d.*) \((\d+)\)")


@dataclass(frozen=True)
class Outcomes:
    #: Failed or erroring tests, in order. A file that could not be loaded stands under its own name. A parent that
    #: fails only because its child did is left out.
    failed: tuple[str, ...]
    #: Only where the runner lists them. A test that passed on the runner's own retry is here.
    passed: tuple[str, ...]
    skipped: tuple[str, ...]
    #: The sum over the runner's summary lines, or None if there is none.
    passed_count: int | None
    #: The runner says that it stopped before it had run everything.
    cut_short: bool


@dataclass(frozen=True)
class Reported:
    """What a run's JUnit reports say."""

    tests: tuple[tuple[Status, str], ...]
    #: The runners that are known to have written them, whose output is then not read: tests can print anything.
    runners: frozenset[str] = frozenset()


def read_outcomes(output: str, reported: Reported | None = None) -> Outcomes:
    """`output` may be a CI log without its prefixes. Of two results for one id, the worse counts."""
    reported = reported or Reported(())
    lines = _lines(output)
    readers = (reader for runner, reader in _READERS.items() if runner not in reported.runners)
    printed = [(status, test) for _, status, test in sorted(mention for reader in readers for mention in reader(lines))]
    found = [*reported.tests, *_not_among(printed, reported.tests)]

    def listed(wanted: Status, *worse: str) -> tuple[str, ...]:
        others = set(worse)
        return tuple(dict.fromkeys(test for status, test in found if status == wanted and test not in others))

    failed = listed("failed")
    skipped = listed("skipped", *failed)
    passed = listed("passed", *failed, *skipped)
    counts = list(_passed_counts(lines))
    total = sum(counts) if counts else len(passed) if reported.tests else None
    return Outcomes(failed, passed, skipped, total, _cut_short(lines))


def _lines(output: str) -> list[str]:
    """`go test -json` wraps its usual lines, and mixes those of its packages."""
    plain, packages = [], defaultdict[str, list[str]](list)
    for line in re.split(r"\r\n?|\n", _COLOUR.sub("", output)):
        if line.startswith('{"Time":'):
            with suppress(ValueError, KeyError):
                event = json.loads(line)
                packages[str(event["Package"])].append(str(event["Output"]))
        else:
            plain.append(line)
    return [line[:_LINE_CHARS].rstrip() for line in chain(plain, *packages.values())]


def _not_among(printed: list[tuple[Status, str]], reported: Iterable[tuple[Status, str]]) -> list[tuple[Status, str]]:
    """A failure that the reports lack is kept, since a second start of a runner may have overwritten its report."""
    alike = defaultdict(list)
    for status, test in reported:
        alike[last_word(test)].append((status, test))
    return [
        (status, test)
        for status, test in printed
        if not any(
            same_test(test, other) and (status != "failed" or theirs == "failed")
            for theirs, other in (alike.get(last_word(test), ()) if alike else ())
        )
    ]


def _status(word: str) -> Status:
    return "failed" if word in _FAILED else "passed" if word in _PASSED else "skipped"


def _pytest(lines: list[str]) -> Iterator[Mention]:
    headings: list[Mention] = []
    in_failures = listed = captured = timed_out = False
    for number, line in enumerate(lines):
        if line.startswith(("===", "___", "---")):
            captured = line.startswith("-") and (captured or " Captured " in line)
        if line.startswith("==="):
            in_failures, timed_out = line.strip("= ") in ("FAILURES", "ERRORS"), False
        timed_out = timed_out or ("+ Timeout +" in line and not in_failures)
        if timed_out and "in pytest_pyfunc_call" in lines[number - 2] and (found := _PYTEST_FRAME.fullmatch(line)):
            headings.append((number, "failed", f"{found[1]}::{found[2]}"))
        if captured:
            continue
        if found := _PYTEST_SUMMARY.fullmatch(line) or _PYTEST_SUBTEST.fullmatch(line):
            word, test = found[1], _without_message(found[2])
            # A program's own logging also starts lines with ERROR.
            if word != "FAILED" and not re.match(r"[^\s:]+(?:::|\.py$)", test):
                continue
        elif found := _PYTEST_VERBOSE.fullmatch(line):
            test, word = found.groups()
        else:
            if in_failures and (found := _PYTEST_HEADING.fullmatch(line)):
                headings.append((number, "failed", found[1]))
            continue
        listed = listed or word in _FAILED
        yield number, _status(word), test
    # A time-out, or an `-r` option without `f`, leaves no list of failures.
    if not listed:
        yield from headings


def _without_message(text: str) -> str:
    """`id - message`, where the id's parameters may hold ` - ` too."""
    test = text.partition(" - ")[0]
    if "[" in test and not test.endswith("]") and (end := re.search(r"\](?= - |$)", text)):
        return text[: end.end()]
    return test


def _unittest(lines: list[str]) -> Iterator[Mention]:
    test, named_at = "", -2
    for number, line in enumerate(lines):
        if found := _UNITTEST.match(line):
            word, name, owner = found.groups()
            if owner.startswith("unittest.loader."):
                test = name
            elif name.startswith(("setUp", "tearDown")):
                test = owner.removesuffix(f".{name}")
            else:
                test = f"{owner.removesuffix('.' + name)}.{name}"
            if word:
                yield number, "failed", test
                continue
            named_at = number
        # A docstring moves the result to the next line.
        if number - named_at <= 1 and (found := _UNITTEST_RESULT.search(line)):
            named_at = -2
            yield number, _status(found[1]), test


class _Suites:
    """The open suites of a listing that nests by indentation."""

    def __init__(self) -> None:
        self.open: list[tuple[int, str]] = []

    def name(self, indent: int, title: str) -> list[str]:
        while self.open and self.open[-1][0] >= indent:
            self.open.pop()
        return [*(suite for _, suite in self.open[-_DEEPEST_SUITE:]), title]

    def enter(self, indent: int, title: str) -> None:
        self.name(indent, title)
        self.open.append((indent, title))


def _indented(lines: list[str]) -> Iterator[tuple[int, int, str]]:
    for number, line in enumerate(lines):
        text = line.lstrip()
        yield number, len(line) - len(text), text


def _jest(lines: list[str]) -> Iterator[Mention]:
    file, listing, suites = "", False, _Suites()
    failed_files: dict[str, int] = {}
    explained = set()
    for number, indent, text in _indented(lines):
        if found := _JEST_FILE.fullmatch(lines[number]):
            file, listing, suites = found[1].removeprefix("./"), True, _Suites()
            if text.startswith("FAIL"):
                failed_files.setdefault(file, number)
        elif text.startswith("Test Suites:"):
            file, listing = "", False
        elif file and indent == 2 and text.startswith("● "):
            listing, title = False, text[2:]
            if title != "Console" and not title.startswith("Cannot log after"):
                explained.add(file)
                yield number, "failed", file if title == "Test suite failed to run" else f"{file} › {title}"
        elif not indent:
            listing = False
        elif listing and (found := _JEST_TEST.fullmatch(text)):
            yield number, _status(found[1]), " › ".join([file, *suites.name(indent, found[2])])
        elif listing:
            suites.enter(indent, text)
    yield from ((number, "failed", file) for file, number in failed_files.items() if file not in explained)


def _mocha(lines: list[str]) -> Iterator[Mention]:
    """The list of failures at the end, where each suite has a line and the title ends in a colon."""
    left = 0
    for number, line in enumerate(lines):
        if found := re.fullmatch(r"  (\d+) failing", line):
            left = int(found[1])
        elif left and (found := _MOCHA_FAILURE.fullmatch(line)):
            titles = [found[1], *(below.strip() for below in lines[number + 1 : number + _DEEPEST_SUITE])]
            if ends := [end for end, title in enumerate(titles, 1) if title.endswith(":")]:
                left -= 1
                yield number, "failed", " > ".join(filter(None, titles[: ends[0]])).removesuffix(":")


def _bun(lines: list[str]) -> Iterator[Mention]:
    return ((number, _status(found[1]), found[2]) for number, found in _matches(_BUN, lines))


def _rspec(lines: list[str]) -> Iterator[Mention]:
    return ((number, "failed", f"{found[1]} > {found[2]}") for number, found in _matches(_RSPEC, lines))


def _ctest(lines: list[str]) -> Iterator[Mention]:
    words = {"Passed": "PASS", "Skipped": "SKIP", "Not Run (Disabled)": "SKIP"}
    tries = ((number, _status(words.get(found[2], "FAIL")), found[1]) for number, found in _matches(_CTEST, lines))
    return _last_tries(tries, lines, "Test project ")


def _nextest(lines: list[str]) -> Iterator[Mention]:
    tries = (
        (number, _status(_NEXTEST_WORDS.get(found[1], "FAIL")), f"{found[2]}::{found[3]}")
        for number, found in _matches(_NEXTEST, lines)
        if found[1] not in ("START", "RETRY", "DELAY", "SLOW") and not found[1].startswith("SETUP")
    )
    return _last_tries(tries, lines, "    Starting ")


def _last_tries(tries: Iterable[Mention], lines: list[str], start: str) -> Iterator[Mention]:
    """Within one start of a runner that prints each try. A pass in another job of the log undoes nothing."""
    starts = [number for number, line in enumerate(lines) if line.startswith(start)]
    yield from {(bisect(starts, mention[0]), mention[2]): mention for mention in tries}.values()


def _matches(pattern: re.Pattern[str], lines: list[str]) -> Iterator[tuple[int, re.Match[str]]]:
    return ((number, found) for number, line in enumerate(lines) if (found := pattern.fullmatch(line)))


def _vitest(lines: list[str]) -> Iterator[Mention]:
    for number, line in enumerate(lines):
        if found := _VITEST.fullmatch(line):
            yield number, _status(found[1]), found[2] or found[3]


def _node(lines: list[str]) -> Iterator[Mention]:
    """TAP, and Node's spec reporter. Both name a suite first, and give its result after its children's."""
    suites, recap = _Suites(), False
    last_indent, last_failure = -1, -1
    for number, indent, text in _indented(lines):
        if found := _TAP.fullmatch(text):
            word, title, skipped = found[1], re.sub(r"\\([#\\])", r"\1", found[2]), found[3] and "=" not in found[3][:5]
        elif found := _NODE_SPEC.fullmatch(text):
            word, title, skipped = found.groups()
            # The recap names each failure again, without its suites.
            if recap and ((not indent and word == "✖" and _is_recapped(lines, number)) or skipped):
                continue
        else:
            if text.startswith("# Subtest: "):
                suites.enter(indent, re.sub(r"\\([#\\])", r"\1", text.removeprefix("# Subtest: ")))
            elif text.startswith("▶ "):
                suites.enter(indent, text[2:])
            recap = recap or text == "✖ failing tests:"
            continue
        status = "skipped" if skipped else _status(word)
        test = " > ".join(suites.name(indent, title))
        is_parent = last_indent > indent
        if not is_parent or (status == "failed" and last_failure <= indent):
            yield number, status, test
        last_indent = indent
        last_failure = indent if status == "failed" else min(last_failure, indent)


def _is_recapped(lines: list[str], number: int) -> bool:
    return lines[number - 1].startswith("test at ") or not lines[number - 1]


def _go(lines: list[str]) -> Iterator[Mention]:
    """A package's name comes after its tests. It is part of their ids, since packages reuse names such as TestNew."""
    mentions: list[Mention] = []
    timed_out = False
    for number, line in enumerate(lines):
        running = timed_out and _GO_RUNNING.fullmatch(line)
        timed_out = bool(running) or line.strip() == "running tests:"
        if running:
            mentions.append((number, "failed", running[1]))
        elif found := _GO.search(line):
            mentions.append((number, _status(found[1]), found[2]))
        elif found := _GO_PACKAGE.match(line):
            if found[2]:
                yield number, "failed", found[1]
            else:
                yield from _go_tests(f"{found[1]}.", mentions)
                mentions = []
    yield from _go_tests("", mentions)


def _go_tests(package: str, mentions: list[Mention]) -> list[Mention]:
    failed = [test for _, status, test in mentions if status == "failed"]
    parents = {test[: slash.start()] for test in failed for slash in re.finditer("/", test)}
    return [(number, status, package + test) for number, status, test in mentions if test not in parents]


def _cargo(lines: list[str]) -> Iterator[Mention]:
    in_failures = False
    for number, line in enumerate(lines):
        if found := _CARGO.match(line):
            yield number, _status(found[2]), found[1]
        elif line == "failures:" or line.startswith("test result:"):
            in_failures = line == "failures:"
        elif in_failures and (found := _CARGO_FAILURE.fullmatch(line)):
            yield number, "failed", found[1]


_READERS = {
    "pytest": _pytest,
    "unittest": _unittest,
    "jest": _jest,
    "vitest": _vitest,
    "mocha": _mocha,
    "node": _node,
    "bun": _bun,
    "rspec": _rspec,
    "ctest": _ctest,
    "go": _go,
    "cargo": _cargo,
    "nextest": _nextest,
}


def _passed_counts(lines: list[str]) -> Iterator[int]:
    ran = None
    for line in lines:
        if found := _PASSED_COUNT.match(line):
            yield int(next(filter(None, found.groups())))
        elif _NONE_PASSED.match(line):
            yield 0
        elif found := re.match(r"Ran (\d+) tests? in ", line):
            ran = int(found[1])
        elif ran is not None and re.fullmatch(r"(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?", line):
            # Each failed subtest counts as a failure, so there can be more failures than tests.
            yield max(0, ran - sum(map(int, re.findall(r"=(\d+)", line))))
            ran = None


def _cut_short(lines: list[str]) -> bool:
    cargo_stopped = timed_out = False
    for line in lines:
        if _CUT_SHORT.match(line):
            return True
        if (found := _VITEST_TOTAL.fullmatch(line)) and sum(map(int, re.findall(r"\d+", found[1]))) < int(found[2]):
            return True
        # pytest-timeout prints this whether or not it then ends the process.
        timed_out = "+ Timeout +" in line or (timed_out and not (_PASSED_COUNT.match(line) or _NONE_PASSED.match(line)))
        # Cargo counts the failed targets only under --no-fail-fast. Doctests come last anyway.
        if line.startswith("error: test failed, to rerun"):
            cargo_stopped = True
        elif re.match(r"error: \d+ targets? failed", line):
            cargo_stopped = False
    return cargo_stopped or timed_out
