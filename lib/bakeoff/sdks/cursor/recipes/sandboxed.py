from cursor_sdk import AgentOptions, LocalAgentOptions, SandboxOptions

from ..parts.model import MODEL


def start() -> AgentOptions:
    return AgentOptions(model=MODEL, local=LocalAgentOptions(sandbox_options=SandboxOptions(enabled=True)))
