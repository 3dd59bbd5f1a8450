import sys

from claude_agent_sdk import ClaudeAgentOptions

from ..parts.ci_server import CI_SERVER


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        env={"ENABLE_TOOL_SEARCH": "false"},
        mcp_servers={"ci": {"command": sys.executable, "args": ["-c", CI_SERVER]}},
        allowed_tools=["mcp__ci"],
        strict_mcp_config=True,
    )
