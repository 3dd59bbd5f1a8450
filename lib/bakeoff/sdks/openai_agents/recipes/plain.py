from agents import Agent

from ..parts.started import Started


def start() -> Started:
    return Agent(name="CI"), {}
