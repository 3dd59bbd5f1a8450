"""Write the generated parts of the README and the reference. With --check, only say whether they are stale."""

import sys
from pathlib import Path

import reference

from bakeoff.analysis import drift
from bakeoff.analysis.decision import DEFAULT_PRESET, Choice
from bakeoff.core import registry
from bakeoff.core.findings import FindingsFile
from bakeoff.report.decision import Decision
from bakeoff.report.findings import Findings
from bakeoff.report.html import title

ROOT = Path(__file__).parents[1]
#: The table has no notes, so these are questions whose answers can't mislead without their caveats.
HEADLINES = (
    "permissions.keys-hidden",
    "permissions.repo-cannot-loosen-sandbox",
    "permissions.crashed-hook-blocks",
    "tools.allowlist",
    "tools.schema-enforced",
    "sessions.outside-store",
    "sessions.hosted",
    "streaming.command-output",
    "cost.turn-limit",
    "cost.cap-is-hard",
)


def answer(baseline: FindingsFile) -> str:
    made = Decision(Choice.of(DEFAULT_PRESET), baseline)
    choices = [column.choose_if for column in made.comparison.columns] if made.comparison else []
    said = " ".join(filter(None, [made.headline, *(choices if len(made.head_to_head.leaders) > 1 else [made.answer])]))
    return f"**Today's answer, for “{made.choice.title}”.** {said}\n"


def headlines(baseline: FindingsFile) -> str:
    findings = Findings(baseline)
    rows = {id: cells for probes in findings.grid().values() for id, cells in probes.items()}
    versions = {cell.sdk: cell.sdk_version for cell in baseline.findings}
    table = [["Question", *(f"{title(sdk)} {versions[sdk]}" for sdk in findings.sdks)], ["---"] * (len(versions) + 1)]
    for id in HEADLINES:
        cells = list(rows[id].values())
        table.append([cells[0].question, *(f"{cell.outcome} *({cell.grade})*" for cell in cells)])
    heading = f"{len(HEADLINES)} of the {len(rows)} questions, as answered on {baseline.date}:"
    return "\n".join([heading, "", *(f"| {' | '.join(row)} |" for row in table), ""])


def fill(page: Path, **parts: str) -> None:
    old = new = page.read_text(encoding="utf-8")
    for name, text in parts.items():
        before, start, rest = new.partition(f"<!-- {name} -->\n")
        _, end, after = rest.partition(f"<!-- /{name} -->")
        if not end:
            sys.exit(f"{page.name} has lost its {name} markers.")
        new = before + start + text + end + after
    if "--check" not in sys.argv:
        page.write_text(new, encoding="utf-8")
    elif new != old:
        sys.exit(f"{page.name} is stale: run `uv run python docs/update.py`.")


if __name__ == "__main__":
    harnesses = drift.load(drift.BASELINE)
    harnesses.findings = [cell for cell in harnesses.findings if cell.sdk in registry.sdks()]
    fill(ROOT / "README.md", answer=answer(harnesses), findings=headlines(harnesses))
    fill(
        ROOT / "docs/reference.md", commands=reference.commands(), python=reference.python(), stored=reference.stored()
    )
