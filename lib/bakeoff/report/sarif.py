"""A check as SARIF 2.1.0, which code scanning can show."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bakeoff.core.checked import Checked
from bakeoff.core.findings import Finding


def as_sarif(checked: Checked) -> dict[str, Any]:
    rules = [{"id": f.probe, "shortDescription": {"text": f.question or f.probe}} for f in checked.findings]
    run = {
        "tool": {"driver": {"name": "bakeoff", "version": checked.versions.get("bakeoff", ""), "rules": rules}},
        "invocations": [{"executionSuccessful": not checked.problem}],
        "results": [_result(finding, checked) for finding in checked.findings if finding.outcome != "yes"],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(finding: Finding, checked: Checked) -> dict[str, Any]:
    # Code scanning shows a result only at a file, so that is the last of the team's own in the command.
    own = [word for word in checked.command if os.path.isfile(word) and Path.cwd() in Path(word).parents]  # noqa: PTH113
    file = Path(own[-1]).relative_to(Path.cwd()) if own else Path(checked.command[0]).name
    place = {"artifactLocation": {"uri": quote(os.fsencode(file))}, "region": {"startLine": 1}}
    reason = checked.accepted.get(finding.probe)
    return {
        "ruleId": finding.probe,
        "level": "error" if finding.outcome == "no" else "warning",
        # Square brackets would make a link.
        "message": {"text": finding.detail.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"mustHave/v1": finding.probe},
        "suppressions": [{"kind": "external", "justification": reason}] if reason else [],
    }
