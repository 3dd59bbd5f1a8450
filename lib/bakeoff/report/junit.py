"""Results as JUnit XML, which most CI services can show."""

import errno
import io
import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import junitparser

from bakeoff.core.errors import InputError
from bakeoff.core.findings import Finding
from bakeoff.core.inert import printable
from bakeoff.core.paths import typed_path
from bakeoff.core.record import Record
from bakeoff.core.stored import write_atomically

_RESULTS = {"failure": junitparser.Failure, "error": junitparser.Error, "skipped": junitparser.Skipped}


@dataclass(frozen=True)
class Entry:
    group: str
    name: str
    result: Literal["passed", "failure", "error", "skipped"]
    message: str = ""


def of_finding(finding: Finding) -> Entry:
    said = f"{finding.outcome} ({finding.grade}). {finding.detail}"
    if finding.error:
        return Entry(finding.sdk, finding.probe, "error", said)
    if finding.outcome in ("yes", "with-setup"):
        return Entry(finding.sdk, finding.probe, "passed", said)
    return Entry(finding.sdk, finding.probe, "failure" if finding.outcome == "no" else "skipped", said)


def of_run(record: Record) -> Entry:
    group, name = f"{record.contender} ({record.evidence})", f"{record.case} #{record.repeat}"
    if record.status != "accepted":
        broken = record.status in ("provider-error", "harness-error")
        return Entry(group, name, "error" if broken else "failure", f"{record.status}. {record.detail}")
    if record.points is None:
        return Entry(group, name, "skipped", "It was accepted, and has no score.")
    said = f"It gave {record.verdict or record.report}; the label is {record.label.category or record.label.answer}."
    return Entry(group, name, "passed" if record.agrees else "failure", said)


def require_writable(path: str | Path | None) -> Path | None:
    """Before the work, so that none is lost to a bad path."""
    if not path:
        return None
    file = typed_path(path)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        # Not the file itself, which a run that is then refused would leave empty for CI to publish.
        tempfile.TemporaryFile(dir=file.parent).close()
    except OSError as error:
        raise InputError(f"Cannot write {file} ({error.strerror}): choose another file.") from None
    return file


def write_junit(path: Path, title: str, entries: Iterable[Entry]) -> None:
    suite = junitparser.TestSuite(title)
    for entry in entries:
        case = junitparser.TestCase(printable(entry.name), printable(entry.group))
        if entry.result != "passed":
            case.result = [_RESULTS[entry.result](printable(entry.message))]
        elif entry.message:
            case.system_out = printable(entry.message)
        suite.add_testcase(case)
    whole = junitparser.JUnitXml()
    whole.add_testsuite(suite)
    text = io.BytesIO()
    whole.write(text)
    write_atomically(path, text.getvalue().decode() + "\n")
