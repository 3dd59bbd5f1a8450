from agents import ModelSettings
from agents.sandbox import SandboxAgent

from ..parts.here import here
from ..parts.started import Started


def start() -> Started:
    return SandboxAgent(name="CI", model_settings=ModelSettings(timeout=1.5)), {"run_config": here()}
