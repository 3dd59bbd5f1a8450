from agents import RunResultStreaming
from agents.sandbox import SandboxAgent

from ..parts.here import here
from ..parts.started import Started


def start() -> Started:
    return SandboxAgent(name="CI"), {"run_config": here()}


def cancel(result: RunResultStreaming) -> None:
    result.cancel(mode="after_turn")
