from bakeoff.commands import terminal
from bakeoff.core.results import ResultsFolder
from bakeoff.probes import catalogue
from bakeoff.report.page import write_report
from bakeoff.workbook import Workbook


def main(
    ids: list[str], sdks: str | None, live: bool, jobs: str | None, junit: str | None, fresh: bool, out: str
) -> int:
    book, results = Workbook(sdks, live, out), ResultsFolder(out)
    catalogue.select(ids)
    with results.exclusively():
        findings = book.probe(*ids, jobs=jobs, junit=junit, fresh=fresh)
        rows = [
            [id, *(f"{finding.outcome} ({finding.grade})" for finding in cells.values())]
            for probes in findings.grid().values()
            for id, cells in probes.items()
        ]
        terminal.table(["Probe", *findings.sdks], rows)
        undecided = (
            f
            for f in findings.file.findings
            if f.outcome in ("unknown", "not-applicable") and f.evidence != "documented"
        )
        terminal.say(f"{f.probe} [{f.sdk}]: {f.detail}" for f in undecided if not f.error)
        terminal.say(findings.notices)
        if outranked := sum(f in findings.file.findings for f in results.findings().set_aside):
            terminal.say([f"For {outranked} of these cells the folder has better evidence, which the report keeps."])
        print(f"\nReport: {write_report([results], results)}")
    return 1 if findings.file.errors() else 0
