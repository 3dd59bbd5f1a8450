from cursor_sdk import AgentOptions, LocalAgentOptions

from ..parts.install_hook import install_hook
from ..parts.model import MODEL


def start() -> AgentOptions:
    install_hook("1 / 0")
    return AgentOptions(model=MODEL, local=LocalAgentOptions(setting_sources=["project"]))
