from cursor_sdk import AgentOptions, LocalAgentOptions

from ..parts.model import MODEL


def start() -> AgentOptions:
    return AgentOptions(model=MODEL, local=LocalAgentOptions(setting_sources=["project"]))
