from claude_agent_sdk import ClaudeAgentOptions, Message, SystemMessage

TOOLS = ["Raed"]


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(tools=TOOLS)


def read(messages: list[Message]) -> list[str]:
    """The names that Claude did not know."""
    first = next(m for m in messages if isinstance(m, SystemMessage) and m.subtype == "init")
    return [name for name in TOOLS if name not in first.data["tools"]]
