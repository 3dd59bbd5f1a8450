import sys

from agents import Agent
from agents.mcp import MCPServerStdio
from agents.mcp.server import MCPServerStdioParams

from ..parts.ci_server import CI_SERVER
from ..parts.started import Started

CI: MCPServerStdioParams = {"command": sys.executable, "args": ["-IS", "-c", CI_SERVER]}


def start() -> Started:
    return Agent(name="CI", mcp_servers=[MCPServerStdio(CI, name="ci")]), {}
