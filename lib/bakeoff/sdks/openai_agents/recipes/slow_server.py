import sys

from agents import Agent
from agents.mcp import MCPServerStdio
from agents.mcp.server import MCPServerStdioParams

from ..parts.ci_server import CI_SERVER
from ..parts.started import Started

CI: MCPServerStdioParams = {"command": sys.executable, "args": ["-IS", "-c", CI_SERVER]}


def start() -> Started:
    slow: MCPServerStdioParams = {**CI, "args": ["-IS", "-c", f"import time; time.sleep(3){CI_SERVER}"]}
    return Agent(name="CI", mcp_servers=[MCPServerStdio(slow, name="ci")]), {}
