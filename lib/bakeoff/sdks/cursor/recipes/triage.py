"""What bakeoff's triage needs beyond the starter, from which it takes its options."""

from pathlib import Path
from typing import Any

from cursor_sdk import Agent, Client

from ...shared_starter import folders
from ..starter import bridge, start


def unconfined(seen: dict[str, Any]) -> list[str]:
    """For an audit, which runs no command, and for --no-sandbox on a machine that has none."""
    return []


def resume(client: Client, agent_id: str, seen: dict[str, Any]) -> Agent:
    """An agent keeps neither its model nor its restrictions, so all the options are passed again."""
    return client.agents.resume(agent_id, start(seen))


def main(prompt: str) -> None:
    with Client.launch_bridge(bridge(folders()), workspace=Path.cwd()) as client:
        print(client.agents.create(start()).send(prompt).wait().result)
