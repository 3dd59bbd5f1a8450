"""What bakeoff's own triage adds to the starter."""

from pathlib import Path
from typing import Any
from uuid import uuid4

from agents import Agent, SQLiteSession, Tool
from agents.run_config import RunOptions

from .starter import start


def stored(session_id: str | None = None) -> SQLiteSession:
    return SQLiteSession(session_id or str(uuid4()), Path.home() / ".ci-agent-sessions.db")


def no_tools(seen: dict[str, Any]) -> list[Tool]:
    return []


def resume(session_id: str, seen: dict[str, Any]) -> tuple[Agent, RunOptions[Any]]:
    agent, options = start(seen)
    options["session"] = stored(session_id)
    return agent, options
