"""Codex: an approval that comes later."""

from pathlib import Path

from openai_codex import Thread, TurnHandle
from openai_codex.client import CodexClient
from openai_codex.models import JsonObject

from .common import log, low_level

ASK_FIRST: JsonObject = {"approvalPolicy": "untrusted", "sandbox": "workspace-write"}


def stop(method: str, request: JsonObject | None) -> JsonObject:
    log(str((request or {}).get("command")))
    return {"decision": "cancel"}


def stopping() -> tuple[CodexClient, Thread]:
    return low_level(CodexClient(approval_handler=stop), ASK_FIRST)


def approve(method: str, request: JsonObject | None) -> JsonObject:
    # Only the command that the person has seen. Under this policy, an accepted one may run outside the sandbox.
    seen = f"{(request or {}).get('command')}\n" == Path("policy.log").read_text()
    return {"decision": "accept"} if seen else stop(method, request)


def approving(thread_id: str) -> tuple[CodexClient, Thread]:
    client = CodexClient(approval_handler=approve)
    client.start()
    client.initialize()
    return client, Thread(client, client.thread_resume(thread_id, ASK_FIRST).thread.id)


def ask_again(thread: Thread, prompt: str) -> TurnHandle:
    waiting = Path("policy.log")
    if waiting.exists():
        prompt = f"This command is now approved, so run it again: {waiting.read_text()}{prompt}"
    return thread.turn(prompt)
