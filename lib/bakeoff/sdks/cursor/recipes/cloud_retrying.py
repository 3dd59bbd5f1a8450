import os
from pathlib import Path

from cursor_sdk import AgentOptions, Client, CloudAgentOptions, CloudRepository

# A local agent has no default model.
MODEL = os.environ.get("CURSOR_MODEL_ID")


def start() -> AgentOptions:
    return AgentOptions(
        model=MODEL, cloud=CloudAgentOptions(repos=[CloudRepository(url="https://example.invalid/shop")])
    )


def launch() -> Client:
    return Client.launch_bridge(workspace=Path.cwd(), max_retries=2)
