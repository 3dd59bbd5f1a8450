from agents import set_tracing_disabled
from agents.sandbox import SandboxAgent

from ..parts.here import here
from ..parts.started import Started


def start() -> Started:
    set_tracing_disabled(True)
    return SandboxAgent(name="CI"), {"run_config": here()}
