"""Write the README's answer and headline findings from the baseline. With --check, only say whether they are stale."""

import sys
from pathlib import Path

from bakeoff.analysis import drift
from bakeoff.analysis.decision import DEFAULT_PRESET, Choice
from bakeoff.core import registry
from bakeoff.core.findings import FindingsFile
from bakeoff.report.decision import Decision
from bakeoff.report.findings import Findings
from bakeoff.report.html import title

README = Path(__file__).parents[1] / "README.md"
HEADLINES = (
    "sessions.limits-survive-resume",
    "sessions.hosted",
    "tools.allowlist",
    "tools.schema-enforced",
    "permissions.crashed-hook-blocks",
    "permissions.network-blocked",
    "permissions.keys-hidden",
    "permissions.repo-config-inert",
    "streaming.command-output",
    "streaming.failure-is-not-success",
    "cost.dollars-reported",
    "cost.cap-is-hard",
)


def answer(baseline: FindingsFile) -> str:
    made = Decision(Choice.of(DEFAULT_PRESET), baseline)
    return f"**Today's answer, for the preset “{made.choice.title}”:** {made.headline} {made.answer}\n"


def headlines(baseline: FindingsFile) -> str:
    cells, findings = baseline.findings, Findings(baseline)
    versions = {cell.sdk: cell.sdk_version for cell in cells}
    named = ", ".join(f"{title(sdk)} {versions[sdk]}" for sdk in findings.sdks)
    total = len({cell.probe for cell in cells})
    heading = f"{len(HEADLINES)} of the {total} probes, for {named}, on {findings.file.date}."
    return f"{heading}\n\n{findings.markdown(HEADLINES)}"


if __name__ == "__main__":
    old = new = README.read_text(encoding="utf-8")
    harnesses = drift.load(drift.BASELINE)
    harnesses.findings = [cell for cell in harnesses.findings if cell.sdk in registry.sdks()]
    for name, text in {"answer": answer(harnesses), "findings": headlines(harnesses)}.items():
        before, start, rest = new.partition(f"<!-- {name} -->\n")
        _, end, after = rest.partition(f"<!-- /{name} -->")
        if not end:
            sys.exit(f"README.md has lost its {name} markers.")
        new = before + start + text + end + after
    if "--check" not in sys.argv:
        README.write_text(new, encoding="utf-8")
    elif new != old:
        sys.exit("The README's findings are stale: run `uv run python docs/update_readme.py`.")
