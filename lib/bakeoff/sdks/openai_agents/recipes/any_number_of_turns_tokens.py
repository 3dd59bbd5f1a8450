from agents import RunResultStreaming
from agents.sandbox import SandboxAgent

from ..parts.here import here
from ..parts.started import Started


def start() -> Started:
    return SandboxAgent(name="CI"), {"run_config": here(), "max_turns": None}


def read(result: RunResultStreaming) -> int:
    return result.context_wrapper.usage.total_tokens
