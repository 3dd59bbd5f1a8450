from pathlib import Path

from openai_codex import Thread
from openai_codex.client import CodexClient
from openai_codex.models import JsonObject

from ..parts.low_level import low_level


def log(line: str) -> None:
    with Path("policy.log").open("a") as file:
        print(line, file=file)


def stop(method: str, request: JsonObject | None) -> JsonObject:
    log(str((request or {}).get("command")))
    return {"decision": "cancel"}


ASK_FIRST: JsonObject = {"approvalPolicy": "untrusted", "sandbox": "workspace-write"}


def start() -> tuple[CodexClient, Thread]:
    return low_level(CodexClient(approval_handler=stop), ASK_FIRST)


def approve(method: str, request: JsonObject | None) -> JsonObject:
    # Only the command that the person has seen. Under this policy, an accepted one may run outside the sandbox.
    seen = f"{(request or {}).get('command')}\n" == Path("policy.log").read_text()
    return {"decision": "accept"} if seen else stop(method, request)


def resume(thread_id: str) -> tuple[CodexClient, Thread]:
    client = CodexClient(approval_handler=approve)
    client.start()
    client.initialize()
    return client, Thread(client, client.thread_resume(thread_id, ASK_FIRST).thread.id)
