from agents import set_tracing_disabled
from agents.sandbox import SandboxAgent

from ..parts.here import here
from ..parts.started import Started


def start() -> Started:
    # This is the default. bakeoff turns tracing off for its other runs.
    set_tracing_disabled(False)
    return SandboxAgent(name="CI"), {"run_config": here()}
