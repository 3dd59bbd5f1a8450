"""decision.md: the report's brief, as Markdown."""

from typing import TYPE_CHECKING

from bakeoff.analysis.decision import Need, Standing, was_run
from bakeoff.core.inert import fenced, inline
from bakeoff.report.html import title

if TYPE_CHECKING:
    from bakeoff.report.decision import Decision

_MOST_DETAILS = 3


def record(made: "Decision") -> str:
    blocks = [f"# Agent SDK decision: {inline(made.choice.title)}"]
    blocks += [f"Date: {made.file.date}. System: {made.file.system}. The evidence and the code are in `report.html`."]
    blocks += ["## Decision", *map(inline, (made.answer, *made.obstacles, made.headline))]
    blocks += ["## Why", *map(inline, made.failures), _list([_verdict(standing) for standing in made.standings])]
    if made.standings:
        needs = ([standing.need(id) for standing in made.standings] for id in made.choice.must_haves)
        header = ["Must-have", *(title(standing.sdk) for standing in made.standings)]
        blocks.append(_table(header, [[row[0].question, *map(_cell, row)] for row in needs]))
        blocks.append("`with-setup` fails when written the obvious way, and holds in the way that is named.")
        blocks.append(_list([line for standing in made.standings for line in _details(standing)]))
    blocks += ["## What each choice costs", inline(made.monthly.text)]
    if comparison := made.comparison:
        for column in comparison.columns:
            blocks += [f"### {title(column.sdk)}", inline(column.choose_if)]
            blocks.append(_list([f"{name}: {value}" for name, value in column.facts]))
        if differences := [f"{fact} {so.strip()} ({row.grade})" for row, fact, so in comparison.foremost]:
            blocks += ["## The differences that matter most", _list(differences)]
        blocks += map(inline, comparison.notes)
    blocks += ["## What is not known", _list(made.unknowns)]
    blocks += ["## Is a trigger enough?", inline(made.trigger), "## Is a loop enough?", inline(made.loop.text)]
    for starter in made.starters:
        blocks += [f"## The starter for {title(starter.sdk)}"]
        blocks += [f"It is beside this file, as [{starter.file_name}]({starter.file_name}). {starter.covers}"]
        blocks.append(fenced(starter.commands, "sh"))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _verdict(standing: Standing) -> str:
    return f"{title(standing.sdk)} {standing.version}: {standing.verdict} ({standing.grades})."


def _cell(need: Need) -> str:
    if need.finding is None:
        return "not probed"
    set_up = need.finding.outcome == "with-setup" or need.together is need.finding
    how = f": {need.how}" if need.how and set_up and was_run(need.finding) else ""
    return f"{need.finding.outcome} ({need.finding.grade}){how}"


def _details(standing: Standing) -> list[str]:
    """What was seen of the must-haves that a run did not show to hold."""
    lines = []
    for need in [*standing.fails, *standing.not_run][:_MOST_DETAILS]:
        how = f" It {need.how}." if need.together else ""
        lines += (
            [f"{title(standing.sdk)}, “{need.question}”{how} Detail: {need.finding.detail}"] if need.finding else []
        )
    return lines


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"|{'|'.join(map(inline, row))}|" for row in (header, ["---"] * len(header), *rows))


def _list(items: list[str]) -> str:
    return "\n".join(f"- {inline(item)}" for item in items)
