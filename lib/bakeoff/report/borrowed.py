"""The evidence for what a decision's comparison took from the shipped baseline, which is in no results folder."""

from markupsafe import Markup

from bakeoff.report.decision import Decision
from bakeoff.report.html import part
from bakeoff.report.measurements import measurements
from bakeoff.report.run_sections import Section


def borrowed(decision: Decision) -> list[Section]:
    found = decision.head_to_head
    if not found.sides:
        return []
    body = part("borrowed", {row.probe: list(row.cells.values()) for row in found.differences if row.borrowed})
    if found.tokens and found.tokens.borrowed:
        figures = [figure for figure in found.baseline.figures if any(s.sdk == figure.sdk for s in found.sides)]
        body += Markup('<h4 id="borrowed-tokens">Tokens</h4>')
        body += measurements(figures, f"cost.overhead.{found.tokens.setup}.")
    note = Markup(
        '<p class="soft">Behind the claims marked †. What this folder lacks was run for the baseline of {}.</p>'
    )
    return [Section("borrowed", "From the baseline", note.format(found.baseline.date) + body)] if body.strip() else []
