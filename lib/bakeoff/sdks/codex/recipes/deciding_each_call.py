from openai_codex import Thread
from openai_codex.client import CodexClient
from openai_codex.models import JsonObject

from ..parts.low_level import low_level


def decline_writes(method: str, request: JsonObject | None) -> JsonObject:
    command = str((request or {}).get("command"))
    # Under this policy, an accepted command may run outside the sandbox.
    return {"decision": "accept" if command.endswith(" ls") else "decline"}


def start() -> tuple[CodexClient, Thread]:
    client = CodexClient(approval_handler=decline_writes)
    return low_level(client, {"approvalPolicy": "untrusted", "sandbox": "workspace-write"})
