"""What bakeoff's triage needs beyond the starter, from which it takes its options."""

from typing import Any

from agents import Agent, SQLiteSession, Tool
from agents.run_config import RunOptions

from ..starter import start
from .common import sessions_file


def no_tools(seen: dict[str, Any]) -> list[Tool]:
    return []


def resume(session_id: str, seen: dict[str, Any]) -> tuple[Agent, RunOptions[Any]]:
    agent, options = start(seen)
    options["session"] = SQLiteSession(session_id, sessions_file())
    return agent, options
