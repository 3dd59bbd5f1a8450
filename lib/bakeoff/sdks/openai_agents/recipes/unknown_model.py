from agents.sandbox import SandboxAgent

from ..parts.here import here
from ..parts.started import Started


def start() -> Started:
    return SandboxAgent(name="CI", model="acme-large"), {"run_config": here()}
