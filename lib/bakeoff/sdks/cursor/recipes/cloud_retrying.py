from pathlib import Path

from cursor_sdk import AgentOptions, Client, CloudAgentOptions, CloudRepository

from ..parts.model import MODEL


def start() -> AgentOptions:
    return AgentOptions(
        model=MODEL, cloud=CloudAgentOptions(repos=[CloudRepository(url="https://example.invalid/shop")])
    )


def launch() -> Client:
    return Client.launch_bridge(workspace=Path.cwd(), max_retries=2)
