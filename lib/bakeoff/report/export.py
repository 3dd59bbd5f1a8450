"""Runs for other tools: one CSV row each, and an ATIF trajectory each."""

import csv
import io
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bakeoff.core.events import SHELL, Event, Usage
from bakeoff.core.record import Record
from bakeoff.core.results import ResultsFolder
from bakeoff.core.stored import write_atomically


def flat(record: Record) -> dict[str, Any]:
    report = record.report if isinstance(record.report, dict) else {}
    names = ("id", "role", "case", "repeat", "sdk", "sdk_version", "model", "effort", "evidence", "session_id")
    costs = ("cost_usd", "cost_source", "verdict_cost_usd", "estimated", "turns", "seconds", "started", "ci_run_id")
    return {
        **{name: getattr(record, name) for name in (*names, "status")},
        "category": report.get("category"),
        "expected_category": record.label.category,
        "agrees": record.agrees if record.points is not None and record.role == "triage" else None,
        "suspect_commit": report.get("suspect_commit"),
        "expected_commit": record.label.suspect_commit,
        "failed_gate": next((gate.name for gate in record.gates if not gate.passed), None),
        **{f"{name}_tokens": getattr(record.usage, name, None) for name in Usage.model_fields},
        **{name: getattr(record, name) for name in costs},
        "detail": record.detail,
        "verification": record.verification and record.verification.result,
        "contender": record.contender,
        "label_source": record.label.source,
        "task": record.task,
        "score": record.points if record.role == "triage" else None,
        "case_key": record.case_key,
        "task_key": record.task_key,
    }


def as_csv(records: Iterable[Record]) -> str:
    """Triages first, then their audits and fixes."""
    text = io.StringIO()
    writer = csv.writer(text)
    for number, row in enumerate(map(flat, sorted(records, key=lambda r: (r.role != "triage", r.started, r.id)))):
        if number == 0:
            writer.writerow(row)
        writer.writerow(map(_inert, row.values()))
    return text.getvalue()


def _inert(value: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = isinstance(value, str) and (
        value.lstrip().startswith(("=", "+", "-", "@")) or value[:1] in ("\t", "\r")
    )
    return f"'{value}" if is_formula else value


def trajectory(record: Record, events: Iterable[Event]) -> dict[str, Any]:
    """In the Agent Trajectory Interchange Format. A tool call and its result are one step."""
    steps: list[dict[str, Any]] = []
    calls: dict[str | None, dict[str, Any]] = {}
    for event in events:
        if event.kind in ("prompt", "text"):
            steps.append({"source": "user" if event.kind == "prompt" else "agent", "message": event.text})
        elif event.kind == "tool-call":
            call = {
                "tool_call_id": event.call_id or "",
                "function_name": event.tool or "",
                "arguments": _arguments(event),
            }
            calls[event.call_id] = {"source": "agent", "message": "", "tool_calls": [call]}
            steps.append(calls[event.call_id])
        elif event.kind == "tool-result" and event.call_id in calls:
            result = {"source_call_id": event.call_id, "content": event.text}
            calls[event.call_id]["observation"] = {"results": [result]}
    steps.append({"source": "system", "message": f"{record.status}. {record.detail}".strip()})
    usage = record.usage
    metrics = {
        "total_prompt_tokens": usage and usage.total - usage.output,
        "total_cached_tokens": usage and usage.cache_read,
        "total_completion_tokens": usage and usage.output,
        "total_cost_usd": record.cost_usd,
        "total_steps": len(steps),
    }
    return {
        "schema_version": "ATIF-v1.6",
        "session_id": record.session_id or record.id,
        "agent": {"name": record.sdk, "version": record.sdk_version, "model_name": record.model},
        "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        "final_metrics": {name: value for name, value in metrics.items() if value is not None},
        "extra": record.model_dump(
            include={"id", "contender", "case", "evidence", "estimated", "status", "report", "ci_run_id"}
        ),
    }


def _arguments(call: Event) -> dict[str, Any]:
    if call.tool == SHELL:
        return {"command": call.text}
    try:
        arguments = json.loads(call.text)
    except ValueError:
        arguments = call.text
    return arguments if isinstance(arguments, dict) else {"input": arguments}


def export_folder(results: ResultsFolder) -> None:
    """runs.csv, and trajectory.json in each run's folder, for all that the folder holds."""
    if records := list(results.records()):
        write_atomically(results.path / "runs.csv", as_csv(records))
    for record in records:
        path = results.runs / record.id / "trajectory.json"
        if is_behind(path, path.with_name("run.json")):
            events = list(results.events(record.id))
            if path.with_name("events.jsonl") not in results.damaged:
                write_atomically(path, json.dumps(trajectory(record, events), indent=1) + "\n")


def is_behind(export: Path, source: Path) -> bool:
    return not export.exists() or export.stat().st_mtime_ns < source.stat().st_mtime_ns
