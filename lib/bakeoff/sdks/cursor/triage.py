"""What bakeoff's own triage adds to the starter."""

from typing import Any

from cursor_sdk import Agent, Client

from .starter import start


def unconfined(seen: dict[str, Any]) -> list[str]:
    """For an audit, which runs no command, and for --no-sandbox on a machine that has none."""
    return []


def resume(client: Client, agent_id: str, seen: dict[str, Any]) -> Agent:
    """An agent keeps neither its model nor its restrictions, so all the options are passed again."""
    return client.agents.resume(agent_id, start(seen))
