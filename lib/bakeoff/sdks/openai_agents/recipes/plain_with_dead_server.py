from typing import Any

from agents import Agent, Runner, RunResult
from agents.mcp import MCPServerManager, MCPServerStdio
from agents.run_config import RunOptions

from ..parts.started import Started


def start() -> Started:
    return Agent(name="CI"), {}


async def turn(agent: Agent, prompt: str, options: RunOptions[Any]) -> RunResult:
    async with MCPServerManager([MCPServerStdio({"command": "false"}, name="ci")]) as manager:
        options["context"] = [server.name for server in manager.failed_servers]
        return await Runner.run(agent.clone(mcp_servers=manager.active_servers), prompt, **options)
