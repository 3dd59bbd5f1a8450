from agents.sandbox import SandboxAgent

from ..parts.here import here
from ..parts.started import Started
from ..parts.stored import stored


def start() -> Started:
    return SandboxAgent(name="CI"), {"run_config": here(), "session": stored()}


def resume(session_id: str) -> Started:
    return SandboxAgent(name="CI"), {"run_config": here(), "session": stored()}
