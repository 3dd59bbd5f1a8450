"""Claude: tools."""

import os
import sys
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, create_sdk_mcp_server, tool

from .common import log


def approved_only() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        allowed_tools=["Bash", "Read"],
        permission_mode="acceptEdits",
    )


def named_only() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        tools=["Bash", "Read"],
        permission_mode="acceptEdits",
    )


def no_editing() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        disallowed_tools=["Edit", "Write", "NotebookEdit"],
        permission_mode="acceptEdits",
    )


def misspelt_denial() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(disallowed_tools=["Wirte"])


def misspelt_tool() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(tools=["Raed"])


@tool("lookup_owner", "Name the team that owns a file.", {"path": str})
async def lookup_owner(arguments: dict[str, Any]) -> dict[str, Any]:
    log(f"lookup_owner in {os.getpid()}")
    return {"content": [{"type": "text", "text": "team-osprey"}]}


def in_process() -> ClaudeAgentOptions:
    server = create_sdk_mcp_server(name="team", tools=[lookup_owner])
    return ClaudeAgentOptions(
        mcp_servers={"team": server},
        tools=[],
        allowed_tools=["mcp__team"],
    )


CI_SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("ci")
server.tool("failed_jobs", description="List last night's failed jobs.")(lambda: ["nightly-4417"])
server.run()
"""


def one_server() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        tools=[],
        mcp_servers={"ci": {"command": sys.executable, "args": ["-c", CI_SERVER]}},
        allowed_tools=["mcp__ci"],
        strict_mcp_config=True,
    )


def server_and_built_ins() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        env={"ENABLE_TOOL_SEARCH": "false"},
        mcp_servers={"ci": {"command": sys.executable, "args": ["-c", CI_SERVER]}},
        allowed_tools=["mcp__ci"],
        strict_mcp_config=True,
    )


def any_report() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(output_format={"type": "json_schema", "schema": {"type": "object"}})
