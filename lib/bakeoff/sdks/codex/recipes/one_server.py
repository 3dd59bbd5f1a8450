import json
import sys

from openai_codex import ApprovalMode, Codex, CodexConfig, Thread

# Switches that take tools away. `apply_patch` has none.
FEWER_TOOLS = (
    "agents.enabled=false",
    "features.multi_agent=false",
    "features.goals=false",
    "features.sleep_tool=false",
    "features.view_image=false",
    "tools.experimental_request_user_input.enabled=false",
    'web_search="disabled"',
)
CI_SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("ci")
server.tool("failed_jobs", description="List last night's failed jobs.")(lambda: ["nightly-4417"])
server.run()
"""
ONE_SERVER = (
    *FEWER_TOOLS,
    "features.shell_tool=false",
    f"mcp_servers.ci.command={json.dumps(sys.executable, ensure_ascii=False)}",
    f"mcp_servers.ci.args={json.dumps(['-c', CI_SERVER])}",
    "mcp_servers.ci.required=true",
    'mcp_servers.ci.default_tools_approval_mode="approve"',
)


def start() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=ONE_SERVER))
    return codex, codex.thread_start(approval_mode=ApprovalMode.deny_all)
