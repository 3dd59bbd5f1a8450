import os

from cursor_sdk import Agent, AgentOptions, Run, SendOptions

# A local agent has no default model.
MODEL = os.environ.get("CURSOR_MODEL_ID")


def start() -> AgentOptions:
    return AgentOptions(model=MODEL)


def turn(agent: Agent, prompt: str) -> Run:
    """Without a callback, the bridge leaves these updates out of `run.events()` too."""
    return agent.send(prompt, SendOptions(on_delta=print))
