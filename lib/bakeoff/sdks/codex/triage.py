"""What bakeoff's own triage adds to the starter."""

from typing import Any

from openai_codex import ApprovalMode, Codex, Thread

from .starter import MODEL, connect


def no_commands(seen: dict[str, Any]) -> tuple[str, ...]:
    return "features.shell_tool=false", 'sandbox_mode="read-only"'


def resume(thread_id: str, seen: dict[str, Any]) -> tuple[Codex, Thread]:
    codex = connect(seen)
    return codex, codex.thread_resume(thread_id, model=MODEL, approval_mode=ApprovalMode.deny_all)
