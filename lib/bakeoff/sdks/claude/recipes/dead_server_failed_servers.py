from claude_agent_sdk import ClaudeAgentOptions, Message, SystemMessage


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(mcp_servers={"ci": {"command": "false"}})


def read(messages: list[Message]) -> list[str]:
    init = next(m for m in messages if isinstance(m, SystemMessage) and m.subtype == "init")
    return [server["name"] for server in init.data["mcp_servers"] if server["status"] == "failed"]
