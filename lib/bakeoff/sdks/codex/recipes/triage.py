"""What bakeoff's triage needs beyond the starter, from which it takes its options."""

import json, os
from dataclasses import replace
from typing import Any
from openai_codex import ApprovalMode, Codex, Thread
from ..starter import MODEL, connect, folders as usual_folders


def of_this_run() -> dict[str, Any]:
    """bakeoff passes each run's folders in this variable."""
    return dict(json.loads(os.environ["TRIAGE_FOLDERS"])) if "TRIAGE_FOLDERS" in os.environ else usual_folders()


def no_commands(seen: dict[str, Any]) -> tuple[str, ...]:
    return "features.shell_tool=false", 'sandbox_mode="read-only"'


def resume(thread_id: str) -> tuple[Codex, Thread]:
    codex = connect()
    return codex, codex.thread_resume(thread_id, model=MODEL, approval_mode=ApprovalMode.deny_all)
