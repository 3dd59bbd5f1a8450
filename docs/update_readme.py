"""Write the README's headline findings from the baseline. With --check, only say whether they are stale."""

import re
import sys
from pathlib import Path

from bakeoff.analysis import drift
from bakeoff.core import registry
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


def headlines() -> str:
    baseline = drift.load(drift.BASELINE)
    cells = baseline.findings = [cell for cell in baseline.findings if cell.sdk in registry.sdks()]
    findings = Findings(baseline)
    versions = {cell.sdk: cell.sdk_version for cell in cells}
    named = ", ".join(f"{title(sdk)} {versions[sdk]}" for sdk in findings.sdks)
    total = len({cell.probe for cell in cells})
    heading = f"{len(HEADLINES)} of the {total} probes, for {named}, on {findings.file.date}."
    return f"{heading}\n\n{findings.markdown(HEADLINES)}"


if __name__ == "__main__":
    old = README.read_text(encoding="utf-8")
    new, found = re.subn(r"(?s)(?<=<!-- findings -->\n).*(?=<!-- /findings -->)", lambda _: headlines(), old)
    if not found:
        sys.exit("README.md has lost its findings markers.")
    if "--check" not in sys.argv:
        README.write_text(new, encoding="utf-8")
    elif new != old:
        sys.exit("The README's findings are stale: run `uv run python docs/update_readme.py`.")
