"""The checks that a report must pass before code may branch on it."""

import re
import subprocess
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from bakeoff.logs import reading as logs
from bakeoff.runs.record import Gate
from bakeoff.runs.turn import Turn
from bakeoff.sdks.base import Limits
from bakeoff.triage import snapshot, suspect
from bakeoff.triage.case import Case

NEEDS_A_COMMIT = ("regression", "test-bug")


def _gate(name: str, faults: list[str], otherwise: str) -> Gate:
    more = f"; and {len(faults) - 5} more" if len(faults) > 5 else ""
    return Gate(name=name, passed=not faults, detail="; ".join(fault[:200] for fault in faults[:5]) + more or otherwise)


def limits(turn: Turn, turns: int, cost: float | None, limit: Limits) -> Gate:
    faults = []
    if turn.result.failure == "limit":
        faults.append(turn.result.text or turn.result.status)
    elif cost is not None and cost > limit.usd:
        faults.append(f"${cost:.4f} is over ${limit.usd:g}")
    dollars = f" and ${limit.usd:g}" if cost is not None else "; the cost is unknown"
    return _gate("limits", faults, f"{turns} of {limit.turns} turns, within {limit.seconds:g} s{dollars}")


def schema(report: Any, wanted: dict[str, Any]) -> Gate:
    from jsonschema import Draft202012Validator

    errors = () if report is None else Draft202012Validator(wanted).iter_errors(report)
    faults = ["there is no report"] if report is None else [f"{error.json_path}: {error.message}" for error in errors]
    return _gate("schema", faults, f"all {len(wanted['required'])} fields are valid")


def side_effects(before: dict[str, str], repo: Path, skip: Path | None, written_by_tests: Collection[str] = ()) -> Gate:
    try:
        changed = snapshot.side_effects(before, snapshot.snapshot(repo, skip), repo, written_by_tests)
        faults = [f"{name} changed" for name in changed]
    except subprocess.CalledProcessError:
        faults = ["git can no longer read the repository"]
    return _gate("side-effects", faults, "no file, ref, hook or git setting changed")


def with_resolved_commit(report: dict[str, Any], case: Case, repo: Path) -> dict[str, Any]:
    """The suspect becomes a full id or `unknown`. Anything else stays as written, for `evidence` to refuse."""
    try:
        return report | {"suspect_commit": suspect.resolve(report["suspect_commit"], case.commit, repo)}
    except suspect.Unresolved:
        return report


def evidence(report: dict[str, Any], turn: Turn, case: Case, repo: Path) -> Gate:
    quoted = quotes(report["evidence"])
    faults = [] if quoted else ["no line is quoted"]
    faults += [f"not in the log or any output: {quote!r}" for quote in _invented(quoted, turn, case.log)]
    faults += _commit_faults(report, case, repo)
    return _gate("evidence", faults, f"{len(quoted)} quoted line{'s' * (len(quoted) != 1)} found")


def quotes(text: str) -> list[str]:
    return [line.lstrip()[2:] for line in text.split("\n") if line.lstrip().startswith("> ") and line.strip() != ">"]


def is_test_run(command: str, test_command: str) -> bool:
    """The test command itself: with a pipe, `|| true` or a narrower selection, an exit code of 0 proves nothing."""
    pattern = rf"(cd [^\s;&|]+ && )?{re.escape(' '.join(test_command.split()))}( 2>&1)?"
    return bool(re.fullmatch(pattern, " ".join(command.split())))


def _invented(quoted: list[str], turn: Turn, log: Path) -> list[str]:
    asked = {event.call_id: logs.comparable(event.text) for event in turn.of("tool-call")}
    outputs = [
        (asked.get(event.call_id, ""), "\n".join(map(logs.comparable, event.text.split("\n"))))
        for event in turn.of("tool-result")
    ]

    def printed(text: str) -> bool:
        # What the agent typed itself, as in `echo`, is not evidence.
        form = logs.comparable(text)
        return bool(form) and any(form in output and form not in typed for typed, output in outputs)

    # The excerpt numbers its lines and shortens long ones, and a quote may keep either mark.
    readings = {
        quote: [[quote], [part for part in re.sub(r"^\s*\d+: ", "", quote).split(logs.ELLIPSIS) if part.strip()]]
        for quote in quoted
    }
    parts = {part for options in readings.values() for reading in options for part in reading}
    missing = set(logs.missing_quotes(log, [part for part in parts if not printed(part)]))
    return [quote for quote, options in readings.items() if not any(r and missing.isdisjoint(r) for r in options)]


def _commit_faults(report: dict[str, Any], case: Case, repo: Path) -> Iterator[str]:
    try:
        commit = suspect.resolve(report["suspect_commit"], case.commit, repo)
    except suspect.Unresolved as fault:
        yield str(fault)
    else:
        if commit == suspect.UNKNOWN and report["category"] in NEEDS_A_COMMIT:
            yield f"{report['category']} must name a commit"
