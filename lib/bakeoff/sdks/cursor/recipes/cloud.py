from cursor_sdk import AgentOptions, CloudAgentOptions, CloudRepository

from ..parts.model import MODEL


def start() -> AgentOptions:
    return AgentOptions(
        model=MODEL, cloud=CloudAgentOptions(repos=[CloudRepository(url="https://example.invalid/shop")])
    )
