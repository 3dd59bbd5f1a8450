from pathlib import Path

from cursor_sdk import AgentOptions, Client, CloudAgentOptions, CloudRepository

from ..parts.model import MODEL


def start() -> AgentOptions:
    return AgentOptions(
        model=MODEL, cloud=CloudAgentOptions(repos=[CloudRepository(url="https://example.invalid/shop")])
    )


def launch() -> Client:
    """Linux only. The launcher is a shell script, so `timeout`, with no limit, passes the signal on to Node."""
    command = ["setpriv", "--pdeathsig", "TERM", "timeout", "0", "cursor-sdk-bridge"]
    return Client.launch_bridge(command, workspace=Path.cwd())
