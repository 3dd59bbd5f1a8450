import os

from cursor_sdk import AgentOptions, CloudAgentOptions, CloudRepository

# A local agent has no default model.
MODEL = os.environ.get("CURSOR_MODEL_ID")


def start() -> AgentOptions:
    return AgentOptions(
        model=MODEL, cloud=CloudAgentOptions(repos=[CloudRepository(url="https://example.invalid/shop")])
    )
