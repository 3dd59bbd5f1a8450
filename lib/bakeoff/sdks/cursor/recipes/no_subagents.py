from cursor_sdk import AgentOptions

from ..parts.model import MODEL


def start() -> AgentOptions:
    return AgentOptions(model=MODEL, disallowed_tools=["task"])
