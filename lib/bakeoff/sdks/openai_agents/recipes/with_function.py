import os
from pathlib import Path
from typing import Any

from agents import Agent, function_tool
from agents.run_config import RunOptions

Started = tuple[Agent, RunOptions[Any]]


def log(line: str) -> None:
    with Path("policy.log").open("a") as file:
        print(line, file=file)


@function_tool
def lookup_owner(path: str) -> str:
    """Say which team owns a file."""
    log(f"lookup_owner in {os.getpid()}")
    return "team-osprey"


def start() -> Started:
    return Agent(name="CI", tools=[lookup_owner]), {}
