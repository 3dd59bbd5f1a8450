"""Read which tests failed and passed from pytest, unittest, Jest, Vitest, `node --test`, `go test` and Cargo."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Status = Literal["failed", "passed", "skipped"]
#: A line's number, and what it says of which test.
Mention = tuple[int, Status, str]

#: No runner prints a longer id. Cutting lines here bounds what each pattern can cost.
_LINE_CHARS = 1000
_DEEPEST_SUITE = 20
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_FAILED = {"FAILED", "ERROR", "FAIL", "SUBFAILED", "SUBFAIL", "not ok", "unexpected success", "✖", "✕", "×"}
_PASSED = {"PASSED", "XPASS", "PASS", "ok", "✔", "✓", "√"}

_PYTEST_WORD = "FAILED|ERROR|PASSED|XPASS|XFAIL|SKIPPED"
_PYTEST_SUMMARY = re.compile(rf"(?:\[gw\d+\] (?:\[ *\d+%\] )?)?({_PYTEST_WORD}) (?![\s(\[])(.+)")
_PYTEST_SUBTEST = re.compile(r"(SUBFAIL(?:ED)?)[ (\[].*? (\S+\.py::.+)")
_PYTEST_VERBOSE = re.compile(rf"([^\s:]+\.\w+::\S.*?)(?: <- \S+)? ({_PYTEST_WORD})(?: \(.*\))?(?: +\[[ \d%/]+\])?")
_PYTEST_HEADING = re.compile(r"_+ (?:ERROR (?:at \w+ of|collecting) )?([\w./-]+(?:\[.*\])?)(?: \(.*\))? _+")
_UNITTEST = re.compile(r"(?:(FAIL|ERROR): )?([\w.]+) \((\w+(?:\.\w+)+)\)")
_UNITTEST_RESULT = re.compile(r" \.\.\. (ok|FAIL|ERROR|skipped|expected failure|unexpected success)(?: ['\"].*)?$")
_SCRIPT = r"\S+\.[cm]?[jt]sx?"
_JEST_FILE = re.compile(rf" ?(?:FAIL|PASS) +(?:\S+ +)?({_SCRIPT})(?: \(.*\))?")
_JEST_TEST = re.compile(r"([✓√✕×]|○ skipped|✎ todo) (.+?)(?: \([\d.]+ ?m?s\))?")
_VITEST = re.compile(rf" ?(FAIL|[✓×↓□]) +(?:\|[^|]+\| +)?(?:({_SCRIPT} > .+?)(?: \d+ms)?|({_SCRIPT}) \[ .+ \])")
_TAP = re.compile(r"(ok|not ok) \d+ (?:- )?(.+?)(?: # ((?i:skip|todo)\b.*|time=.*))?")
_NODE_SPEC = re.compile(r"([✔✖﹣⚠▶]) (.+) \([\d.]+ms\)( # .*)?")
_GO = re.compile(r"--- (FAIL|PASS|SKIP): (\S+) \(")
_GO_UNBUILT = re.compile(r"FAIL\s+(\S+) \[(?:build|setup) failed\]")
_CARGO = re.compile(r"test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)\b")
_CARGO_FAILURE = re.compile(r"---- (.+) stdout ----")

_PASSED_COUNT = re.compile(
    r"(?:=+ )?(?:\d+ [a-z ]+, )*(\d+) passed(?:, \d+ [a-z ]+)* in [\d.]+ ?s"
    r"|\s*Tests:? +(?:\d+ \w+(?:,| \|) )*(\d+) passed"
    r"|[#ℹ] pass +(\d+)$"
    r"|test result: \w+\. (\d+) passed"
)
_NONE_PASSED = re.compile(
    r"(?:=+ )?(?:no tests ran|\d+ (?:failed|errors?|skipped|deselected|xfailed|xpassed|warnings?)(?:, \d+ [a-z ]+)*)"
    r" in [\d.]+ ?s|\s*Tests:? +(?:\d+ (?:failed|skipped|todo|total)|no tests)"
)
_CUT_SHORT = re.compile(
    r"!+ (?:stopping after|Interrupted|xdist\S+Interrupted|KeyboardInterrupt|_pytest\.outcomes\.Exit)"
    r"|ImportError while loading conftest|INTERNALERROR>|ERROR: (?:file or directory )?not found|Bail out!"
    r"|Test Suites: .* \d+ of \d+ total|error: could not compile|panic: |FAIL\s+\S+ \[(?:build|setup) failed\]"
)
_VITEST_TOTAL = re.compile(r"\s*(?:Tests|Test Files) +(\d.*) \((\d+)\)")


@dataclass(frozen=True)
class Outcomes:
    #: Failed or erroring tests, in order. A file that could not be loaded stands under its own name. A parent that
    #: fails only because its child did is left out.
    failed: tuple[str, ...]
    #: Only where the runner lists them, which most do when verbose.
    passed: tuple[str, ...]
    skipped: tuple[str, ...]
    #: The sum over the runner's summary lines, or None if there is none.
    passed_count: int | None
    #: The runner says that it stopped before it had run everything.
    cut_short: bool


def read_outcomes(output: str) -> Outcomes:
    """What a test run printed, or a CI log without its prefixes. A test that both failed and passed has failed."""
    lines = [line[:_LINE_CHARS].rstrip() for line in re.split(r"\r\n?|\n", _COLOUR.sub("", output))]
    readers = (_pytest, _unittest, _jest, _vitest, _node, _go, _cargo)
    mentions = sorted(mention for reader in readers for mention in reader(lines))
    failed = dict.fromkeys(test for _, status, test in mentions if status == "failed")

    def others(wanted: Status) -> tuple[str, ...]:
        return tuple(dict.fromkeys(test for _, status, test in mentions if status == wanted and test not in failed))

    counts = list(_passed_counts(lines))
    total = sum(counts) if counts else None
    return Outcomes(tuple(failed), others("passed"), others("skipped"), total, _cut_short(lines))


def _status(word: str) -> Status:
    return "failed" if word in _FAILED else "passed" if word in _PASSED else "skipped"


def _pytest(lines: list[str]) -> Iterator[Mention]:
    headings: list[Mention] = []
    in_failures = listed = False
    for number, line in enumerate(lines):
        if line.startswith("==="):
            in_failures = line.strip("= ") in ("FAILURES", "ERRORS")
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
    # An `-r` option without `f` leaves only the headings, which have no file.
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
    for number, indent, text in _indented(lines):
        if found := _JEST_FILE.fullmatch(lines[number]):
            file, listing, suites = found[1], True, _Suites()
        elif text.startswith("Test Suites:"):
            file, listing = "", False
        elif file and indent == 2 and text.startswith("● "):
            listing, title = False, text[2:]
            if title != "Console" and not title.startswith("Cannot log after"):
                yield number, "failed", file if title == "Test suite failed to run" else f"{file} › {title}"
        elif not indent:
            listing = False
        elif listing and (found := _JEST_TEST.fullmatch(text)):
            yield number, _status(found[1]), " › ".join([file, *suites.name(indent, found[2])])
        elif listing:
            suites.enter(indent, text)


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
    mentions: list[Mention] = []
    for number, _, text in _indented(lines):
        if found := _GO.match(text):
            mentions.append((number, _status(found[1]), found[2]))
        elif found := _GO_UNBUILT.match(text):
            yield number, "failed", found[1]
    failed = [test for _, status, test in mentions if status == "failed"]
    parents = {test[: slash.start()] for test in failed for slash in re.finditer("/", test)}
    yield from (mention for mention in mentions if mention[2] not in parents)


def _cargo(lines: list[str]) -> Iterator[Mention]:
    in_failures = False
    for number, line in enumerate(lines):
        if found := _CARGO.match(line):
            yield number, _status(found[2]), found[1]
        elif line == "failures:" or line.startswith("test result:"):
            in_failures = line == "failures:"
        elif in_failures and (found := _CARGO_FAILURE.fullmatch(line)):
            yield number, "failed", found[1]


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
    cargo_stopped = False
    for line in lines:
        if _CUT_SHORT.match(line):
            return True
        if (found := _VITEST_TOTAL.fullmatch(line)) and sum(map(int, re.findall(r"\d+", found[1]))) < int(found[2]):
            return True
        # Cargo counts the failed targets only under --no-fail-fast. Doctests come last anyway.
        if line.startswith("error: test failed, to rerun"):
            cargo_stopped = True
        elif re.match(r"error: \d+ targets? failed", line):
            cargo_stopped = False
    return cargo_stopped
