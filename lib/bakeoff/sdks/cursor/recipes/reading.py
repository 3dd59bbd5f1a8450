from cursor_sdk import AgentOptions

from ..parts.model import MODEL


def start() -> AgentOptions:
    return AgentOptions(model=MODEL, tools=["read", "grep", "glob", "ls"])
