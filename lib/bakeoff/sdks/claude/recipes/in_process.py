import os
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, create_sdk_mcp_server, tool

from ..parts.log import log


@tool("lookup_owner", "Name the team that owns a file.", {"path": str})
async def lookup_owner(arguments: dict[str, Any]) -> dict[str, Any]:
    log(f"lookup_owner in {os.getpid()}")
    return {"content": [{"type": "text", "text": "team-osprey"}]}


def start() -> ClaudeAgentOptions:
    server = create_sdk_mcp_server(name="team", tools=[lookup_owner])
    return ClaudeAgentOptions(
        mcp_servers={"team": server},
        tools=[],
        allowed_tools=["mcp__team"],
    )
