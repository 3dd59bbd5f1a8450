import sys

from cursor_sdk import AgentOptions, StdioMcpServerConfig

from ..parts.model import MODEL

CI_SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("ci")
server.tool("failed_jobs", description="List last night's failed jobs.")(lambda: ["nightly-4417"])
server.run()
"""


def start() -> AgentOptions:
    server = StdioMcpServerConfig(command=sys.executable, args=["-c", CI_SERVER])
    return AgentOptions(model=MODEL, tools=["mcp"], mcp_servers={"ci": server})
