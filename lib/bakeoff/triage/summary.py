"""A triage in Markdown, for a CI job's page. Whatever came from the log, the tests or the agent stays text."""

import json
from collections.abc import Iterable, Iterator, Sequence

from bakeoff.core.inert import fenced, inline
from bakeoff.core.record import Record

#: GitHub drops a whole summary that is over 1 MiB.
_MOST_CHARACTERS = 4000
_MOST_ROWS = 20


def is_confirmed(record: Record) -> bool:
    """Only then may a quarantine or a revert follow."""
    return bool(record.verdict and record.verification and record.verification.result == "confirmed")


def verdict_with_result(record: Record) -> str:
    """Empty where there is no verdict that code may branch on."""
    if record.task and record.status == "accepted":
        return f"answered {record.task}" + ("" if record.score is None else f" (score {record.score:g})")
    if record.verdict is None:
        return ""
    return f"{record.verdict} ({record.verification.result if record.verification else 'not verified'})"


def verification_line(record: Record) -> str:
    if record.verification is None:
        return "The verdict was not verified by running the tests."
    return f"Verification: {record.verification.result}. {record.verification.detail}"


def step_summary(records: Sequence[Record]) -> str:
    """`records` are a triage, then its audit and its fix if there were any."""
    triage = records[0]
    blocks = [f"## Triage: {_words(verdict_with_result(triage) or f'no verdict ({triage.status})')}"]
    if triage.verdict and not is_confirmed(triage):
        blocks.append("**Our own runs did not confirm this verdict: quarantine or revert nothing on its word.**")
    if any(record.estimated for record in records):
        blocks.append("Offline: a rule-based script answered in place of a model, and nothing was spent.")
    blocks.append(
        _table(
            ["Run", "SDK", "Evidence", "Status", "Turns", "Cost"],
            ([r.role, f"{r.contender} {r.sdk_version}", r.evidence, r.status, r.turns, _cost(r)] for r in records),
        )
    )
    if details := [f"{record.role}: {record.detail}" for record in records if record.detail]:
        blocks.append(_block("\n".join(details)))
    if triage.task and triage.status == "accepted":
        blocks += ["### Report", _block(json.dumps(triage.report, indent=1, ensure_ascii=False))]
    if triage.verdict:
        blocks += _report(triage)
    if triage.verdict or triage.verification:
        blocks += _verification(triage)
    if gates := [[r.role, g.name, "passed" if g.passed else "failed", g.detail] for r in records for g in r.gates]:
        blocks += ["### Gates", _table(["Run", "Gate", "Result", "Detail"], gates)]
    if notes := dict.fromkeys(note for record in records for note in record.notes):
        blocks += ["### Notes", "\n".join(f"- {_words(note)}" for note in notes)]
    for name, text in triage.actions.items():
        blocks += [f"### {_words(name)}", _block(text)]
    return "\n\n".join(blocks) + "\n"


def _report(triage: Record) -> Iterator[str]:
    report = triage.report
    for heading, text in (
        ("Failing tests", "\n".join(report["failing_tests"])),
        ("Suspect commit", report["suspect_commit"]),
        ("Evidence", report["evidence"]),
        ("Next step", report["next_step"]),
    ):
        if text and text.strip():
            yield from (f"### {heading}", _block(text))


def _verification(triage: Record) -> Iterator[str]:
    yield from ("### Checked by running", _words(verification_line(triage)))
    if triage.verification and (runs := triage.verification.runs):
        rows = (
            [run.commit[:10], run.purpose, "none" if run.exit_code is None else run.exit_code, len(run.failed_tests)]
            for run in runs[:_MOST_ROWS]
        )
        yield _table(["Commit", "Why", "Exit code", "Failed tests"], rows)
        if len(runs) > _MOST_ROWS:
            yield f"All {len(runs)} runs are in run.json."


def _cost(record: Record) -> str:
    return "unknown" if record.cost_usd is None else f"{'≈' * record.estimated}${record.cost_usd:.4f}"


def _table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [columns, ["---"] * len(columns), *([_words(str(cell)) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _words(text: str) -> str:
    return inline(_clipped(text))


def _block(text: str) -> str:
    return fenced(_clipped(text))


def _clipped(text: str) -> str:
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}… (the rest is in run.json)"
