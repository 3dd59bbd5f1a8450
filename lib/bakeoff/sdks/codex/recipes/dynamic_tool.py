import os
from pathlib import Path

from openai_codex import Thread
from openai_codex.client import CodexClient
from openai_codex.models import JsonObject


def low_level(client: CodexClient, arguments: JsonObject) -> tuple[CodexClient, Thread]:
    """Approval callbacks and in-process tools exist only on this client, where arguments have their wire names."""
    client.start()
    client.initialize()
    return client, Thread(client, client.thread_start(arguments).thread.id)


def log(line: str) -> None:
    with Path("policy.log").open("a") as file:
        print(line, file=file)


def lookup_owner(method: str, request: JsonObject | None) -> JsonObject:
    log(f"lookup_owner in {os.getpid()}")
    return {"success": True, "contentItems": [{"type": "inputText", "text": "team-osprey"}]}


def start() -> tuple[CodexClient, Thread]:
    tool: JsonObject = {
        "name": "lookup_owner",
        "description": "Name the team that owns a file.",
        "inputSchema": {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]},
    }
    return low_level(CodexClient(approval_handler=lookup_owner), {"dynamicTools": [tool]})
