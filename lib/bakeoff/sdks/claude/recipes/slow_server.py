import sys

from claude_agent_sdk import ClaudeAgentOptions

from ..parts.ci_server import CI_SERVER

SLOW_SERVER = f"import time; time.sleep(3){CI_SERVER}"


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        mcp_servers={"ci": {"command": sys.executable, "args": ["-c", SLOW_SERVER]}},
        allowed_tools=["mcp__ci"],
    )
