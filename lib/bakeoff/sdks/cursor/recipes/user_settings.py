import os

from cursor_sdk import AgentOptions, LocalAgentOptions

# A local agent has no default model.
MODEL = os.environ.get("CURSOR_MODEL_ID")


def start() -> AgentOptions:
    return AgentOptions(model=MODEL, local=LocalAgentOptions(setting_sources=["user"]))
