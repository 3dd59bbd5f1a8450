"""What bakeoff's triage needs beyond the starter, from which it takes its options."""

import json
import os
from typing import Any

from agents import Agent, SQLiteSession, Tool
from agents.run_config import RunOptions

from ..starter import start
from .common import sessions_file


def in_another_sandbox() -> tuple[list[str], dict[str, str]]:
    """bakeoff's own, which takes the key out of the variables. Without it, no command runs."""
    return [json.loads(os.environ["TRIAGE_FOLDERS"])["shell"]], dict(os.environ)


def no_tools() -> list[Tool]:
    return []


def resume(session_id: str) -> tuple[Agent, RunOptions[Any]]:
    agent, options = start()
    options["session"] = SQLiteSession(session_id, sessions_file())
    return agent, options
