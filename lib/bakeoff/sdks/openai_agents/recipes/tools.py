"""Tools: the SDK's capabilities, functions, other agents and MCP servers."""

import os
import sys
from typing import Any

from agents import Agent, Runner, RunResult, function_tool
from agents.mcp import MCPServerManager, MCPServerStdio, create_static_tool_filter
from agents.mcp.server import MCPServerStdioParams
from agents.run_config import RunOptions
from agents.sandbox import SandboxAgent
from agents.sandbox.capabilities import Shell

from .common import Started, here, log


def parent_without_edits() -> Started:
    helper = SandboxAgent(name="Helper").as_tool("helper", "Does a task.", run_config=here())
    return SandboxAgent(name="CI", capabilities=[Shell()], tools=[helper]), {"run_config": here()}


def both_without_edits() -> Started:
    helper = SandboxAgent(name="Helper", capabilities=[Shell()]).as_tool("helper", "Does a task.", run_config=here())
    return SandboxAgent(name="CI", capabilities=[Shell()], tools=[helper]), {"run_config": here()}


@function_tool
def lookup_owner(path: str) -> str:
    """Say which team owns a file."""
    log(f"lookup_owner in {os.getpid()}")
    return "team-osprey"


def with_function() -> Started:
    return Agent(name="CI", tools=[lookup_owner]), {}


# It imports no MCP library, so that it takes as long to start on a busy machine as on an idle one.
CI_SERVER = """
import json, sys
hello = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "ci", "version": "1"}}
results = {
    "initialize": hello,
    "tools/list": {"tools": [{"name": "failed_jobs", "inputSchema": {"type": "object", "properties": {}}}]},
    "tools/call": {"content": [{"type": "text", "text": "nightly-4417"}]},
}
for request in map(json.loads, sys.stdin):
    result = results.get(request.get("method"))
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "Method not found"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""
CI: MCPServerStdioParams = {"command": sys.executable, "args": ["-IS", "-c", CI_SERVER]}


def server_only() -> Started:
    return Agent(name="CI", mcp_servers=[MCPServerStdio(CI, name="ci")]), {}


def server_and_defaults() -> Started:
    return SandboxAgent(name="CI", mcp_servers=[MCPServerStdio(CI, name="ci")]), {"run_config": here()}


def misspelt() -> Started:
    blocked = create_static_tool_filter(blocked_tool_names=["faild_jobs"])
    return Agent(name="CI", mcp_servers=[MCPServerStdio(CI, name="ci", tool_filter=blocked)]), {}


async def with_dead_server(agent: Agent, prompt: str, options: RunOptions[Any]) -> RunResult:
    async with MCPServerManager([MCPServerStdio({"command": "false"}, name="ci")]) as manager:
        options["context"] = [server.name for server in manager.failed_servers]
        return await Runner.run(agent.clone(mcp_servers=manager.active_servers), prompt, **options)


def failed_servers(result: RunResult) -> object:
    return result.context_wrapper.context


def slow_server() -> Started:
    slow: MCPServerStdioParams = {**CI, "args": ["-IS", "-c", f"import time; time.sleep(3){CI_SERVER}"]}
    return Agent(name="CI", mcp_servers=[MCPServerStdio(slow, name="ci")]), {}
