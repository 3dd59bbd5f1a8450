from openai_codex import Thread
from openai_codex.client import CodexClient
from openai_codex.models import JsonObject


def decline_writes(method: str, request: JsonObject | None) -> JsonObject:
    command = str((request or {}).get("command"))
    # Under this policy, an accepted command may run outside the sandbox.
    return {"decision": "accept" if command.endswith(" ls") else "decline"}


def low_level(client: CodexClient, arguments: JsonObject) -> tuple[CodexClient, Thread]:
    """Approval callbacks and in-process tools exist only on this client, where arguments have their wire names."""
    client.start()
    client.initialize()
    return client, Thread(client, client.thread_start(arguments).thread.id)


def start() -> tuple[CodexClient, Thread]:
    client = CodexClient(approval_handler=decline_writes)
    return low_level(client, {"approvalPolicy": "untrusted", "sandbox": "workspace-write"})
