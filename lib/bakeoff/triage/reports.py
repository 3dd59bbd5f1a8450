"""Has test runners write JUnit reports, and reads those that a run wrote."""

import hashlib
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from xml.etree.ElementTree import ParseError

from bakeoff.core import task
from bakeoff.logs.junit import results
from bakeoff.logs.runners import Reported

_NOT_SEARCHED = {".git", "node_modules", "site-packages"}
_JUNIT = re.compile(rb"<testsuites?[\s>]")


class Reports:
    def __init__(self, repo: Path, folder: Path) -> None:
        self._repo, self._folder = repo, folder
        # By content, since a build copies and touches files: a report of an earlier run stays one wherever it lands.
        self._earlier = set(map(_digest, _reports_in(repo)))

    @classmethod
    @contextmanager
    def asked_for(cls, repo: Path, temporary: Path) -> Iterator["Reports"]:
        with tempfile.TemporaryDirectory(prefix="reports-", dir=temporary, ignore_cleanup_errors=True) as folder:
            shutil.copytree(task.FOLDER / "reporting", folder, dirs_exist_ok=True)
            yield cls(repo.resolve(), Path(folder).resolve())

    def command(self, tests: str) -> str:
        return f'BAKEOFF_REPORTS={shlex.quote(str(self._folder))}; . "$BAKEOFF_REPORTS/start.sh"; {tests}'

    def without_traces(self, text: str) -> str:
        """Some runners put the folder in a test's id, which has to be the same from one clone to the next."""
        told = rf"(?im)^.*(?:generated xml file:|report written to) {re.escape(str(self._folder))}/.*\n"
        return re.sub(told, "", text).replace(f"{self._repo}/", "")

    def read(self) -> Reported:
        tests, runners = [], set()
        for path in (*_reports_in(self._folder), *_reports_in(self._repo)):
            # One that was cut off tells nothing, and leaves its runner's output to be read.
            with suppress(ParseError, ValueError, LookupError), path.open("rb") as xml:
                if _digest(path) not in self._earlier and (found := list(results(xml))):
                    tests += [(status, test.replace(f"{self._repo}/", "")) for status, test in found]
                    runners |= {path.name.partition("-")[0]} if path.parent == self._folder else set()
        return Reported(tuple(tests), frozenset(runners))


def _reports_in(root: Path) -> Iterator[Path]:
    """The tests have written here, so a link may lead to the caller's files, and a name may be a pipe's."""
    for folder, below, names in os.walk(root):
        below[:] = sorted(set(below) - _NOT_SEARCHED)
        for path in (Path(folder, name) for name in sorted(names) if name.endswith(".xml")):
            with suppress(OSError):
                if path.is_file() and path.resolve() == path:
                    with path.open("rb") as file:
                        start = file.read(2000)
                    if _JUNIT.search(start):
                        yield path


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
