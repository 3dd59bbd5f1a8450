"""The audit gate: another SDK, with no shell and no editing, reads the report beside what the first one saw."""

import json
from dataclasses import replace

from bakeoff.cases.case import Case
from bakeoff.core import registry
from bakeoff.core.record import Gate, Record
from bakeoff.core.sdk import Task
from bakeoff.core.turn import Turn
from bakeoff.isolation.workspace import Workspace
from bakeoff.triage import task
from bakeoff.triage.agent import AgentRunner
from bakeoff.triage.evidence import sources

_KEPT_PER_OUTPUT = 3000


def audit(runner: AgentRunner, auditor: str, triage: Record, turn: Turn, case: Case) -> tuple[Gate, Record]:
    calls = {event.call_id: event.text for event in turn.of("tool-call")}
    material = [f"An excerpt of the CI log:\n{task.log_excerpt(case.log)}"]
    for result in turn.of("tool-result"):
        if json.dumps(triage.report["evidence"]) not in calls.get(result.call_id, ""):
            ending = "" if result.exit_code is None else f" (exit code {result.exit_code})"
            material.append(f"$ {calls.get(result.call_id, '')[:500]}{ending}\n{_shortened(result.text)}")
    # The evidence gate has found each of these, in parts that the shortening above may have dropped.
    real = sources.check(triage.report["evidence"], turn, case).real
    material.append("Lines checked to be in the log, a command or an output:\n" + "\n".join(real))
    prompt = task.prompt("audit", report=json.dumps(triage.report, indent=1), material="\n\n".join(material))
    # An empty folder of its own, so that whatever tools the SDK can't remove have nothing to work on.
    with Workspace() as empty:
        job = Task("audit", empty.repo, empty.inputs, "", task.schema("audit-schema"), runner.settings.limits)
        about = runner.about | {"contender": auditor}
        own = replace(runner, workspace=empty, about=about, redactor=runner.redactor.also(empty.placeholders))
        record, _ = own.run(registry.get(auditor), f"{triage.id}-audit", job, prompt)
    record.parent = triage.id
    if record.status != "accepted":
        passed, detail = False, f"{auditor} gave no audit ({record.status}: {record.detail})"
    else:
        passed, claims = record.report["accept"], "; ".join(record.report["unsupported_claims"])
        detail = f"{auditor} {'accepted' if passed else 'rejected'} it" + (f"; unsupported: {claims}" if claims else "")
    if not runner.settings.live:
        detail += " (offline, the auditor is scripted: this shows the mechanism only)"
    return Gate(name="audit", passed=passed, detail=detail), own.save(record)


def _shortened(text: str) -> str:
    half = _KEPT_PER_OUTPUT // 2
    return text if len(text) <= _KEPT_PER_OUTPUT else f"{text[:half]}\n[shortened]\n{text[-half:]}"
