from agents import ModelRetrySettings, ModelSettings, retry_policies
from agents.sandbox import SandboxAgent

from ..parts.here import here
from ..parts.started import Started


def start() -> Started:
    settings = ModelSettings(retry=ModelRetrySettings(max_retries=2, policy=retry_policies.network_error()))
    return SandboxAgent(name="CI", model_settings=settings), {"run_config": here()}
