"""A JUnit XML report, as outcomes or as the lines that a test runner would print."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import IO, TextIO, get_args
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import iterparse

from bakeoff.logs.runners import Status

_FAILURES = ("failure", "error")
#: Maven Surefire's record of the attempts that failed before a pass.
_FLAKES = ("flakyFailure", "flakyError")
#: CTest and GoogleTest say so in an attribute.
_NOT_RUN = ("disabled", "notrun")
_OUTPUT = ("system-out", "system-err")


def results(xml: IO[bytes]) -> Iterator[tuple[Status, str]]:
    """A test that passed on a retry has passed. Raises on a declared entity."""
    return ((status, name) for status, name, _ in _entries(xml) if status and name)


def report_lines(xml: TextIO) -> Iterator[str]:
    """Each failed case as `FAILED id - message` and its text, then the counts. Raises on a declared entity."""
    counts = Counter[Status | None]()
    for status, name, parts in _entries(xml):
        counts[status] += 1
        if status in ("failed", None) or any(part.tag in _FLAKES for part in parts):
            for part in parts:
                yield from _part(name, part)
    yield ", ".join(f"{counts[word]} {word}" for word in get_args(Status))


def _entries(xml: IO[bytes] | TextIO) -> Iterator[tuple[Status | None, str, list[Element]]]:
    """The cases, and what a suite says of itself."""
    ancestors: list[Element] = []
    for event, element in iterparse(xml, events=("start", "end")):
        if event == "start":
            ancestors.append(element)
            continue
        ancestors.pop()
        if not ancestors or ancestors[-1].tag not in ("testsuite", "testsuites"):
            continue
        suite = ancestors[-1]
        if element.tag == "testcase":
            yield _status(element), _test_id(element, suite.get("name", "")), list(element)
        else:
            yield "failed" if element.tag in _FAILURES else None, suite.get("name", ""), [element]
        # A report can be hundreds of megabytes, so nothing that has been read is kept.
        suite.remove(element)


def _status(case: Element) -> Status:
    tags = {child.tag for child in case}
    if tags.intersection(_FAILURES):
        return "failed"
    return "skipped" if "skipped" in tags or case.get("status") in _NOT_RUN else "passed"


def _part(name: str, element: Element) -> Iterator[str]:
    if element.tag in (*_FAILURES, *_FLAKES):
        headline, _, rest = (element.get("message") or element.get("type") or element.tag).strip().partition("\n")
        yield f"{'FAILED' if element.tag in _FAILURES else 'FLAKY (failed, then passed)'} {name} - {headline}"
        if rest:
            yield rest
    elif element.tag not in _OUTPUT:
        return
    if (text := "".join(element.itertext())).strip():
        yield text.strip("\n").rstrip()


def _test_id(case: Element, suite: str) -> str:
    """As the runner prints it, where the report has enough to tell."""
    owner, name, file = (case.get(key, "") for key in ("classname", "name", "file"))
    if suite == "pytest" or file.endswith(".py"):
        # pytest writes tests/test_a.py::TestB as tests.test_a.TestB, and a file that did not load as a name alone.
        if not owner:
            return file or name
        parts, module = owner.split("."), re.split(r"[./\\]", file.removesuffix(".py"))
        if parts[: len(module)] != module:
            module = parts[:1] + list(takewhile(lambda part: not part[:1].isupper(), parts[1:]))
            file = f"{'/'.join(module)}.py"
        owner = "::".join([file, *parts[len(module) :]])
    joint = " > " if re.search(r"\.[cm]?[jt]sx?$", owner) else "::"
    return " ".join((name if owner in ("", name) else f"{owner}{joint}{name}").splitlines())
