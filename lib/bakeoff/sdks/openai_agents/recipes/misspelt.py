from agents.sandbox import SandboxAgent, capabilities

from ..parts.here import here
from ..parts.started import Started


def start() -> Started:
    shell = capabilities.Shel()  # type: ignore[attr-defined]
    return SandboxAgent(name="CI", capabilities=[shell]), {"run_config": here()}
