import os

from agents import Agent, function_tool

from ..parts.log import log
from ..parts.started import Started


@function_tool
def lookup_owner(path: str) -> str:
    """Say which team owns a file."""
    log(f"lookup_owner in {os.getpid()}")
    return "team-osprey"


def start() -> Started:
    return Agent(name="CI", tools=[lookup_owner]), {}
