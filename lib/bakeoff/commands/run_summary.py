"""What `bakeoff run` prints of its results."""

from contextlib import suppress
from datetime import datetime

from bakeoff.commands import terminal
from bakeoff.core.errors import InputError
from bakeoff.core.results import ResultsFolder
from bakeoff.report.contents import Contents
from bakeoff.report.dashboard import Dashboard
from bakeoff.report.findings import Findings
from bakeoff.report.page import write_report


def decision_and_report(results: ResultsFolder) -> None:
    """Writes the report, unless there is nothing to put in it."""
    with suppress(InputError):
        path, contents = write_report([results], results), Contents()
        contents.add(results)
        if contents.choice:
            made = contents.decision(contents.choice)
            print()
            terminal.say([f"{made.choice.title}: {made.headline} {made.answer}".strip(), *made.obstacles])
        print(f"\nReport: {path}", flush=True)


def summarise(results: ResultsFolder, started: datetime, probed: bool) -> bool:
    """Print what this run found, and say whether every run and probe in it went well."""
    records = list(results.records())
    single = [r for r in records if r.repeat is None and datetime.fromisoformat(r.started) >= started]
    if single:
        terminal.runs(sorted(single, key=lambda record: (record.case, record.parent or record.id, record.started)))

    def written(name: str) -> bool:
        return (results.path / name).exists() and (results.path / name).stat().st_mtime >= started.timestamp()

    swept = [record for record in records if record.repeat and record.role == "triage"] if written("runs.csv") else []
    if swept:
        dashboard = Dashboard(swept)
        summary = dashboard.summary()
        terminal.table(summary.columns, summary.rows)
        terminal.say(dashboard.notices)
    errors = []
    if written("findings.json") or (probed and results.findings_file.exists()):
        findings = results.findings()
        terminal.outcome_counts(findings)
        terminal.say(errors := findings.errors())
        terminal.add_to_step_summary(Findings(findings).markdown())
    broken = [record for record in swept if record.status in ("harness-error", "provider-error")]
    terminal.say(
        f"{record.case} [{record.contender}]: {record.status}. {record.detail[:200]}" for record in broken[:10]
    )
    return not (errors or broken) and all(record.status == "accepted" for record in single)
