"""decision.md: what the page says, as Markdown."""

import textwrap
from typing import TYPE_CHECKING

from bakeoff.analysis.decision import Need
from bakeoff.analysis.fixes import Fix
from bakeoff.core.inert import fenced, inline, printable
from bakeoff.report.decision_words import Comparison
from bakeoff.report.html import title

if TYPE_CHECKING:
    from bakeoff.report.decision import Decision


def record(made: "Decision") -> str:
    blocks = [f"# Agent SDK decision: {made.choice.title}", f"Date: {made.file.date}. System: {made.file.system}."]
    blocks += ["## Decision", *map(inline, (made.answer, *made.obstacles, made.headline, made.cost))]
    if made.comparison:
        blocks += _head_to_head(made.comparison)
    blocks += ["## Is a trigger enough?", made.trigger]
    blocks += ["## Is a loop enough?", inline(made.loop.text), _table(made.loop.columns, made.loop.rows)]
    for standing in made.standings:
        blocks.append(f"## {title(standing.sdk)} {standing.version}: {standing.verdict}")
        for heading, needs in standing.groups:
            if needs:
                blocks += [f"### {heading}", "\n".join(line for need in needs for line in _entry(need)).rstrip()]
    blocks += ["## Limits", made.limits]
    for starter in made.starters:
        blocks += [f"## The starter to take away: {title(starter.sdk)}", starter.covers]
        blocks += [fenced(starter.commands, "sh"), fenced(starter.source, "python")]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _head_to_head(comparison: Comparison) -> list[str]:
    blocks = ["## Head to head"]
    for column in comparison.columns:
        blocks += [f"### {title(column.sdk)}", inline(column.choose_if), _list(column.questions)]
        blocks += [f"**{name}:** {inline(value)}" for name, value in column.facts]
    for heading, rows in comparison.tables:
        header = ["Question", *(title(column.sdk) for column in comparison.columns)]
        blocks += [f"### {heading}", _table(header, rows)]
    return [*blocks, *map(inline, comparison.notes)]


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(map(inline, row))} |" for row in (header, ["---"] * len(header), *rows))


def _list(items: list[str]) -> str:
    return "\n".join(f"- {inline(item)}" for item in items)


def _entry(need: Need) -> list[str]:
    finding = need.finding
    if finding is None:
        return [f"- {inline(need.question)} Not probed."]
    # The source is an address from our own data, so it stays a link. The detail can quote an agent.
    source = f" Source: {printable(finding.source).replace('<', '&lt;')}" if finding.source else ""
    detail = inline(finding.detail) + source
    if need.together is finding:
        detail = f"It {'holds ' * (finding.outcome == 'yes')}{need.how}. {detail}"
    elif need.together:
        detail = f"Alone: {detail} In the starter: {inline(need.together.detail)}"
    where = f", {need.where}" if need.where else ""
    entry = [f"- {inline(need.question)} **{finding.outcome}** ({finding.grade}){where}. {detail} (`{finding.probe}`)"]
    if finding.outcome == "with-setup" and finding.trials:
        fix = Fix.of(finding)
        cure = fix.cure if fix else finding.trials[-1]
        blocks = ["What changes from the obvious way:", fenced("\n".join(fix.diff), "diff")] if fix and fix.diff else []
        blocks += ["The whole file:" if cure.code else "The options:", fenced(cure.code or cure.options, "python")]
        for path, text in cure.given.items():
            blocks += [f"The probe first planted {inline(path)}:", fenced(text)]
        entry += ["", textwrap.indent("\n\n".join(blocks), "  "), ""]
    return entry
