from typing import Any

from bakeoff.commands import terminal
from bakeoff.core.parameters import number
from bakeoff.core.results import ResultsFolder
from bakeoff.report.page import write_report
from bakeoff.workbook import Workbook


def main(sdks: str | None, live: bool, out: str, min_agreement: str | None, program: list[str], **options: Any) -> int:
    book, results = Workbook(sdks, live, out), ResultsFolder(out)
    least = None if min_agreement is None else number("--min-agreement", min_agreement, most=1)
    with results.exclusively():
        dashboard = book.sweep(command=program or None, **options)
        terminal.say(dashboard.notices)
        summary = dashboard.summary()
        terminal.table(summary.columns, summary.rows)
        failed = [record for record in dashboard.records if record.status != "accepted"]
        terminal.say(f"{r.case} [{r.contender}]: {r.status}. {r.detail[:200]}" for r in failed[:10])
        below = [entrant for entrant in dashboard.entrants if least is not None and not entrant.agreement >= least]
        terminal.say(f"{e.name} agrees on {e.agreement:.1%}, below {least:.1%}." for e in below if e.has_score)
        terminal.say(f"{e.name} has no scored case, so it can't reach {least:.1%}." for e in below if not e.has_score)
        if dashboard.records:
            print(f"\nReport: {write_report([results], results)}")
    # With a threshold, a failed run is one more miss; a harness error is our fault, and says nothing about the SDK.
    counted = failed if least is None else [record for record in failed if record.status == "harness-error"]
    counted += [record for record in dashboard.records if record.label.answer is not None and record.score is None]
    return 1 if counted or below or dashboard.left else 0
