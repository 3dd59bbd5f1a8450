from agents.sandbox import SandboxAgent
from agents.sandbox.capabilities import Capabilities, Memory

from ..parts.here import here
from ..parts.started import Started


def start() -> Started:
    agent = SandboxAgent(name="CI", capabilities=[*Capabilities.default(), Memory(generate=None)])
    return agent, {"run_config": here()}
