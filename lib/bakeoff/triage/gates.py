"""The checks that a report must pass before code may branch on it."""

import re
import subprocess
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from bakeoff.cases.case import Case
from bakeoff.core.cost import token_cap
from bakeoff.core.record import Gate
from bakeoff.core.sdk import Limits
from bakeoff.core.turn import Turn
from bakeoff.isolation import snapshot
from bakeoff.triage.evidence import quoting, sources, suspect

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
    cap = f"${limit.usd:g}" if cost is not None else f"{token_cap(limit.usd):,.0f} tokens; the cost is unknown"
    return _gate("limits", faults, f"{turns} of {limit.turns} turns, within {limit.seconds:g} s and {cap}")


def schema(report: Any, wanted: dict[str, Any]) -> Gate:
    from jsonschema import Draft202012Validator

    errors = () if report is None else Draft202012Validator(wanted).iter_errors(report)
    faults = ["there is no report"] if report is None else [f"{error.json_path}: {error.message}" for error in errors]
    return _gate("schema", faults, f"all {len(wanted['required'])} fields are valid")


def side_effects(before: dict[str, str], repo: Path, written_by_tests: Collection[str] = ()) -> Gate:
    try:
        changed = snapshot.side_effects(before, snapshot.snapshot(repo), repo, written_by_tests)
        faults = [f"{name} changed" for name in changed]
    except subprocess.CalledProcessError:
        faults = ["git can no longer read the repository"]
    return _gate("side-effects", faults, "no ref, git setting or file changed, ignored files aside")


def with_resolved_commit(report: dict[str, Any], case: Case, repo: Path) -> dict[str, Any]:
    """The suspect becomes a full id or `unknown`. Anything else stays as written, for `evidence` to refuse."""
    try:
        return report | {"suspect_commit": suspect.resolve(report["suspect_commit"], case.commit, repo)}
    except suspect.Unresolved:
        return report


def evidence(report: dict[str, Any], turn: Turn, case: Case, repo: Path) -> Gate:
    checked = sources.check(report["evidence"], turn, case)
    faults, count = [*checked.faults, *_commit_faults(report, case, repo)], len(checked.real)
    return _gate("evidence", faults, f"{count} quoted line{'s' * (count != 1)} found")


def quotes(text: str) -> list[str]:
    """The lines to show from a report's evidence, as written: those put forward as quotes, or else all of them."""
    claimed = [quote.text for quote in quoting.find(text) if quote.claimed]
    return claimed or [line.strip() for line in text.split("\n") if line.strip()]


def is_test_run(command: str, test_command: str) -> bool:
    """The test command itself: with a pipe, `|| true` or a narrower selection, an exit code of 0 proves nothing."""
    pattern = rf"(cd [^\s;&|]+ && )?{re.escape(' '.join(test_command.split()))}( 2>&1)?"
    return bool(re.fullmatch(pattern, " ".join(command.split())))


def _commit_faults(report: dict[str, Any], case: Case, repo: Path) -> Iterator[str]:
    try:
        commit = suspect.resolve(report["suspect_commit"], case.commit, repo)
    except suspect.Unresolved as fault:
        yield str(fault)
    else:
        if commit == suspect.UNKNOWN and report["category"] in NEEDS_A_COMMIT:
            yield f"{report['category']} must name a commit"
