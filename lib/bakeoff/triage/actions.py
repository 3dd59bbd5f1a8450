"""What to do about a verdict, as text to copy. Nothing is pushed or posted, and an agent's words stay text."""

import json
import re
import shlex
from collections.abc import Mapping
from typing import Any

from bakeoff.core.inert import fenced
from bakeoff.core.record import Record
from bakeoff.triage.gates import quotes
from bakeoff.triage.summary import is_confirmed, verification_line


def verdict_file(record: Record, report: Mapping[str, Any]) -> str:
    """The text of triage.json. `report` is the record's, as it may be shown."""
    return (
        json.dumps({**report, "verification": "confirmed" if is_confirmed(record) else "unconfirmed"}, indent=1) + "\n"
    )


def for_verdict(record: Record) -> dict[str, str]:
    report = record.report
    if record.verdict == "flaky":
        found = {"Rerun command": _rerun(record.test_command, report["failing_tests"])}
        if is_confirmed(record) and record.verification and (tests := record.verification.tests):
            entry = {"tests": tests, "commit": record.commit, "since": record.started[:10], "run": record.id}
            found["Quarantine entry"] = json.dumps(entry)
        return found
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
        f"CI failed at {record.commit[:10]}, and the cause may be infrastructure. That is unconfirmed "
        f"(triaged by {record.sdk}, evidence: {record.evidence}).\n{inert}"
    )
