import os

from cursor_sdk import AgentOptions

# A local agent has no default model.
MODEL = os.environ.get("CURSOR_MODEL_ID")


def start() -> AgentOptions:
    return AgentOptions(model=MODEL, tools=["read", "grep", "glob", "ls"])
