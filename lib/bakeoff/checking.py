"""The check, from its options to its files. The command line and the workbook both come here."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from bakeoff.analysis.decision import Choice
from bakeoff.check import run
from bakeoff.check.accepted import Accepted
from bakeoff.core import last_answer
from bakeoff.core.parallel import jobs_from
from bakeoff.core.results import ResultsFolder
from bakeoff.engine.program import Program
from bakeoff.report.check import Check
from bakeoff.report.junit import require_writable

File = str | Path | None


def check(
    results: ResultsFolder,
    command: str | Sequence[str],
    must_haves: str | Iterable[str] | None,
    junit: File = None,
    sarif: File = None,
    accept: File = None,
    **options: Any,
) -> Check:
    """`options` are those of `Program.of`."""
    last_answer.withdraw("check", results.path, junit, sarif)
    program, ids = Program.of(command, **options), Choice.of(must_haves).must_haves
    accepted, junit_file, sarif_file = Accepted.read(accept), require_writable(junit), require_writable(sarif)
    results.create()
    found = Check(run.check(program, ids, jobs_from(None) + 1, accepted))
    found.write(results.path, junit_file, sarif_file)
    return found
