import sys

from agents.mcp import MCPServerStdio
from agents.mcp.server import MCPServerStdioParams
from agents.sandbox import SandboxAgent

from ..parts.ci_server import CI_SERVER
from ..parts.here import here
from ..parts.started import Started

CI: MCPServerStdioParams = {"command": sys.executable, "args": ["-IS", "-c", CI_SERVER]}


def start() -> Started:
    return SandboxAgent(name="CI", mcp_servers=[MCPServerStdio(CI, name="ci")]), {"run_config": here()}
