"""Short forms of the results, for a terminal or a CI job's page."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import get_args

from bakeoff.analysis.order import in_order
from bakeoff.core.findings import FindingsFile, Outcome
from bakeoff.core.inert import printable
from bakeoff.core.record import Record
from bakeoff.report.html import dollars
from bakeoff.triage.summary import verdict_with_result, verification_line


def say(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))


def add_to_step_summary(markdown: str) -> None:
    """Does nothing outside GitHub Actions. The results are saved by now, so a summary that fails costs only itself."""
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(path).open("a", encoding="utf-8") as file:
                file.write(f"\n{markdown}")
        except OSError as error:
            say([f"The step summary could not be written: {error}."])


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [list(map(str, row)) for row in (columns, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    print()
    say("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def runs(records: Sequence[Record]) -> None:
    rows = [
        [
            r.case,
            r.contender,
            r.role,
            r.evidence,
            r.status,
            verdict_with_result(r),
            r.turns,
            dollars(r.cost_usd, r.estimated),
        ]
        for r in records
    ]
    table(["Case", "SDK", "Run", "Evidence", "Status", "Verdict", "Turns", "Cost"], rows)
    say(f"{record.contender} {record.role}: {record.detail}" for record in records if record.detail)
    say(f"{r.contender} {r.role}: {verification_line(r)}" for r in records if r.verification or r.verdict)
    say(dict.fromkeys(f"{record.contender}: {note}" for record in records for note in record.notes))
    if any(record.estimated for record in records):
        print("Offline: a rule-based script answered in place of a model. Costs are estimates, and nothing was spent.")


def outcome_counts(file: FindingsFile) -> None:
    counts = Counter[tuple[str, str, str]]((finding.sdk, finding.grade, finding.outcome) for finding in file.findings)
    outcomes = get_args(Outcome)
    groups = [
        (sdk, e) for sdk in in_order(key[0] for key in counts) for e in sorted({k[1] for k in counts if k[0] == sdk})
    ]
    table(["SDK", "Evidence", *outcomes], [[*group, *(counts[*group, o] for o in outcomes)] for group in groups])
