import os
import sys

from cursor_sdk import AgentOptions, StdioMcpServerConfig

CI_SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("ci")
server.tool("failed_jobs", description="List last night's failed jobs.")(lambda: ["nightly-4417"])
server.run()
"""
# A local agent has no default model.
MODEL = os.environ.get("CURSOR_MODEL_ID")


def start() -> AgentOptions:
    server = StdioMcpServerConfig(command=sys.executable, args=["-c", CI_SERVER])
    return AgentOptions(model=MODEL, tools=["mcp"], mcp_servers={"ci": server})
