"""A JUnit XML report, as the lines that a test runner would print."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import TextIO
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import iterparse
from junitparser import TestCase

_FAILURES = ("failure", "error")
#: Maven Surefire's record of the attempts that failed before a pass.
_FLAKES = ("flakyFailure", "flakyError")
_OUTPUT = ("system-out", "system-err")


def report_lines(xml: TextIO) -> Iterator[str]:
    """Each failed case as `FAILED id - message` and its text, then the counts. Raises on a declared entity."""
    counts = Counter[str]()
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
            case = TestCase.fromelem(element)  # type: ignore[no-untyped-call]
            failed = case.is_failure or case.is_error
            counts["failed" if failed else "skipped" if case.is_skipped else "passed"] += 1
            if failed or any(child.tag in _FLAKES for child in element):
                name = _test_id(case.classname or "", case.name or "", element.get("file", ""), suite.get("name", ""))
                for child in element:
                    yield from _part(name, child)
        else:
            counts["failed"] += element.tag in _FAILURES
            yield from _part(suite.get("name", ""), element)
        # A report can be hundreds of megabytes, so nothing that has been read is kept.
        suite.remove(element)
    yield ", ".join(f"{counts[word]} {word}" for word in ("failed", "passed", "skipped"))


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


def _test_id(classname: str, name: str, file: str, suite: str) -> str:
    if classname and (suite == "pytest" or file.endswith(".py")):
        # pytest writes tests/test_a.py::TestB as tests.test_a.TestB.
        parts = classname.split(".")
        module = parts[:1] + list(takewhile(lambda part: not part[:1].isupper(), parts[1:]))
        classname = "::".join([f"{'/'.join(module)}.py", *parts[len(module) :]])
    return " ".join((name if classname in ("", name) else f"{classname}::{name}").splitlines())
