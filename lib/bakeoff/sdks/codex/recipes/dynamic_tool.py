import os
from pathlib import Path

from openai_codex import Thread
from openai_codex.client import CodexClient
from openai_codex.models import JsonObject

from ..parts.low_level import low_level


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
