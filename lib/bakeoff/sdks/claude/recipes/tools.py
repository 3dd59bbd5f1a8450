"""Claude: tools."""

import os
import re
import sys
from typing import Any

from claude_agent_sdk import (
    ClaudeAgentOptions,
    Message,
    SystemMessage,
    TaskNotificationMessage,
    create_sdk_mcp_server,
    tool,
)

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


def dead_server() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(mcp_servers={"ci": {"command": "false"}})


def failed_servers(messages: list[Message]) -> list[str]:
    init = next(m for m in messages if isinstance(m, SystemMessage) and m.subtype == "init")
    return [server["name"] for server in init.data["mcp_servers"] if server["status"] == "failed"]


SLOW_SERVER = f"import time; time.sleep(3){CI_SERVER}"


def slow_server() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        mcp_servers={"ci": {"command": sys.executable, "args": ["-c", SLOW_SERVER]}},
        allowed_tools=["mcp__ci"],
    )


def slow_server_unawaited() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        mcp_servers={"ci": {"command": sys.executable, "args": ["-c", SLOW_SERVER]}},
        allowed_tools=["mcp__ci"],
        env={"CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "0"},
    )


def background_exit_codes(messages: list[Message]) -> list[int]:
    summaries = [m.summary for m in messages if isinstance(m, TaskNotificationMessage)]
    # The summary quotes the command first, so only its end is to be trusted.
    return [int(found[1]) for summary in summaries if (found := re.search(r"exit code (\d+)\)?$", summary))]
