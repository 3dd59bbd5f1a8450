import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cursor_sdk import AgentOptions, CustomTool, CustomToolContext, LocalAgentOptions

from ..parts.model import MODEL


def lookup_owner(arguments: Mapping[str, Any], context: CustomToolContext) -> str:
    Path("policy.log").write_text(f"lookup_owner in {os.getpid()}\n")
    return "team-osprey"


def start() -> AgentOptions:
    path = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
    tool = CustomTool(execute=lookup_owner, description="Name the team that owns a file.", input_schema=path)
    return AgentOptions(model=MODEL, local=LocalAgentOptions(custom_tools={"lookup_owner": tool}))
