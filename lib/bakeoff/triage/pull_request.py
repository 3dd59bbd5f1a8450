"""pull-request.md. An agent's words stay text."""

from bakeoff.core.inert import fenced, inline
from bakeoff.core.record import Record
from bakeoff.triage.summary import verification_line


def pull_request(triage: Record, changed: str, test_output: str) -> str:
    report = triage.report
    scripted = "" if triage.evidence == "live" else " No model took part: a rule-based script chose this change."
    sections = [
        f"# Fix the {report['category']} from {inline(report['suspect_commit'].strip()[:10])}",
        f"Triaged and fixed through the {triage.sdk} SDK {triage.sdk_version} (evidence: {triage.evidence}).{scripted}",
        inline(verification_line(triage)),
        "## Failing tests",
        fenced("\n".join(report["failing_tests"])),
        "## Evidence",
        fenced(report["evidence"]),
        "## Change",
        fenced(changed),
        "## Tests, rerun by bakeoff after the change",
        fenced(f"$ {triage.test_command}\n" + "\n".join(test_output.splitlines()[-15:])),
    ]
    return "\n\n".join(sections) + "\n"
