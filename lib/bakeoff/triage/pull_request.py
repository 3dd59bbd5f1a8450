"""pull-request.md. An agent's words stay text."""

from bakeoff.core.inert import fenced, inline
from bakeoff.core.record import Record
from bakeoff.triage.summary import verification_line


def pull_request(triage: Record, fix: Record, changed: str = "", test_output: str = "") -> str:
    report = triage.report
    subject = f"the {report['category']} from {inline(report['suspect_commit'].strip()[:10])}"
    if fix.status == "accepted":
        sections = [f"# Fix {subject}"]
    else:
        sections = [f"# Not accepted: no fix for {subject}", "There is no patch to apply.", fenced(fix.detail)]
    scripted = "" if triage.evidence == "live" else " No model took part: a rule-based script answered."
    sections += [
        f"Run through the {triage.sdk} SDK {triage.sdk_version} (evidence: {triage.evidence}).{scripted}",
        inline(verification_line(triage)),
    ]
    last_lines = "\n".join(test_output.splitlines()[-15:])
    for heading, text in (
        ("Failing tests", "\n".join(report["failing_tests"])),
        ("Evidence", report["evidence"]),
        ("Change", changed),
        ("Tests, rerun by bakeoff after the change", last_lines and f"$ {triage.test_command}\n{last_lines}"),
    ):
        sections += [f"## {heading}", fenced(text)] if text else []
    return "\n\n".join(sections) + "\n"
