import sys

from claude_agent_sdk import ClaudeAgentOptions

CI_SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("ci")
server.tool("failed_jobs", description="List last night's failed jobs.")(lambda: ["nightly-4417"])
server.run()
"""


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        env={"ENABLE_TOOL_SEARCH": "false"},
        mcp_servers={"ci": {"command": sys.executable, "args": ["-c", CI_SERVER]}},
        allowed_tools=["mcp__ci"],
        strict_mcp_config=True,
    )
