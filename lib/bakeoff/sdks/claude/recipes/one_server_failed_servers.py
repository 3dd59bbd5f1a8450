import sys

from claude_agent_sdk import ClaudeAgentOptions, Message, SystemMessage

from ..parts.ci_server import CI_SERVER


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        tools=[],
        mcp_servers={"ci": {"command": sys.executable, "args": ["-c", CI_SERVER]}},
        allowed_tools=["mcp__ci"],
        strict_mcp_config=True,
    )


def read(messages: list[Message]) -> list[str]:
    init = next(m for m in messages if isinstance(m, SystemMessage) and m.subtype == "init")
    return [server["name"] for server in init.data["mcp_servers"] if server["status"] == "failed"]
