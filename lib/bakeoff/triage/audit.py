"""The audit gate: another SDK, with no shell and no editing, reads the report beside what the first one saw."""

import json
from dataclasses import replace

from bakeoff.cases.case import Case
from bakeoff.core import registry, task
from bakeoff.core.cost import total
from bakeoff.core.events import Event
from bakeoff.core.exchanges import shortened
from bakeoff.core.record import Gate, Record
from bakeoff.core.results import ResultsFolder
from bakeoff.core.sdk import Task
from bakeoff.core.stored import write_atomically
from bakeoff.core.turn import Turn
from bakeoff.isolation.workspace import Workspace
from bakeoff.logs.excerpt import log_excerpt
from bakeoff.logs.reading import copy_as_text
from bakeoff.triage import actions
from bakeoff.triage.agent import AgentRunner, judge
from bakeoff.triage.evidence import sources
from bakeoff.triage.settings import Settings

_KEPT_PER_OUTPUT = 3000
_NO_AUDIT = "gave no audit ("


def audit(runner: AgentRunner, auditor: str, triage: Record, turn: Turn, case: Case) -> tuple[Gate, Record]:
    calls = {event.call_id: event.text for event in turn.of("tool-call")}
    material = [f"An excerpt of the CI log:\n{log_excerpt(case.log)}"]
    for result in turn.of("tool-result"):
        if json.dumps(triage.report["evidence"]) not in calls.get(result.call_id, ""):
            ending = "" if result.exit_code is None else f" (exit code {result.exit_code})"
            output = shortened(result.text, _KEPT_PER_OUTPUT)
            material.append(f"$ {calls.get(result.call_id, '')[:500]}{ending}\n{output}")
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
        passed, detail = False, f"{auditor} {_NO_AUDIT}{record.status}: {record.detail})"
    else:
        passed, claims = record.report["accept"], "; ".join(record.report["unsupported_claims"])
        detail = f"{auditor} {'accepted' if passed else 'rejected'} it" + (f"; unsupported: {claims}" if claims else "")
    if not runner.settings.live:
        detail += " (offline, the auditor is scripted: this shows the mechanism only)"
    return Gate(name="audit", passed=passed, detail=detail), own.save(record)


def is_missing(triage: Record) -> bool:
    """Whether the triage was rejected only because its auditor gave no answer."""
    return any(gate.name == "audit" and gate.detail.partition(" ")[2].startswith(_NO_AUDIT) for gate in triage.gates)


def again(
    triage: Record, events: list[Event], auditor: str, case: Case, settings: Settings, results: ResultsFolder
) -> Record:
    """Audit a stored triage whose audit is missing, and save it with the outcome."""
    about = {
        name: getattr(triage, name)
        for name in ("case", "commit", "test_command", "label", "repeat", "case_key", "task_key")
    }
    record = triage.model_copy(update={"status": "accepted", "detail": ""}, deep=True)
    record.gates = [gate for gate in triage.gates if gate.name != "audit"]
    record.earlier_attempts.append(triage.status)
    with Workspace() as unused:
        runner = AgentRunner.of(case, settings, unused, results, about)
        masked = replace(case, log=copy_as_text(case.log, unused.inputs / "ci.log", runner.hide))
        gate, audited = audit(runner, auditor, record, Turn(events), masked)
    judge(record, gate)
    record.verdict_cost_usd = total([record.cost_usd, audited.cost_usd])
    record.actions = actions.for_verdict(record)
    if record.verdict:
        write_atomically(results.runs / record.id / "triage.json", actions.verdict_file(record, record.report))
    return runner.save(record)
