from agents.sandbox import SandboxAgent
from agents.sandbox.capabilities import Shell

from ..parts.here import here
from ..parts.started import Started


def start() -> Started:
    return SandboxAgent(name="CI", capabilities=[Shell()]), {"run_config": here()}
