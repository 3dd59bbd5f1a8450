from cursor_sdk import Agent, AgentOptions, Run, SendOptions

from ..parts.model import MODEL


def start() -> AgentOptions:
    return AgentOptions(model=MODEL)


def turn(agent: Agent, prompt: str) -> Run:
    """Without a callback, the bridge leaves these updates out of `run.events()` too."""
    return agent.send(prompt, SendOptions(on_delta=print))
