"""What to do about a verdict, as text to copy. Nothing is pushed or posted, and an agent's words stay text."""

import json
import re
import shlex
from typing import Any

from bakeoff.core.inert import fenced
from bakeoff.core.record import Record
from bakeoff.triage.gates import quotes
from bakeoff.triage.summary import verification_line


def for_verdict(record: Record) -> dict[str, str]:
    report = record.report
    if record.verdict == "flaky":
        entry = {
            "tests": report["failing_tests"],
            "commit": record.commit,
            "since": record.started[:10],
            "run": record.id,
        }
        return {
            "Rerun command": _rerun(record.test_command, report["failing_tests"]),
            "Quarantine entry": json.dumps(entry),
        }
    if record.verdict == "infra":
        return {"Message for the on-call channel": _on_call(record, report)}
    return {}


def _rerun(test_command: str, tests: list[str]) -> str:
    """Only a plain pytest command is known to take test ids at its end."""
    plain_pytest = re.fullmatch(r"[^;&|<>#\n]*\bpytest\b[^;&|<>#\n]*", test_command)
    ids = [test for test in tests if re.match(r"\w[^\n]*\.py(::|$)", test) and test.isprintable()]
    return f"{test_command} {shlex.join(ids)}" if plain_pytest and ids else test_command


def _on_call(record: Record, report: dict[str, Any]) -> str:
    said = [*quotes(report["evidence"])[:3], f"Next step: {report['next_step']}", verification_line(record)]
    # Chat tools act on <!channel>, @here and bare addresses even inside a code block, and know only one fence.
    block = fenced("\n".join(said).replace("```", "'''"), language="")
    inert = re.sub("[<@]|:(?=//)", "\\g<0>\u200b", block)
    return (
        f"CI failed at {record.commit[:10]}, and the cause looks like infrastructure "
        f"(triaged by {record.sdk}, evidence: {record.evidence}).\n{inert}"
    )
