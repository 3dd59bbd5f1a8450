from agents import OpenAIProvider
from agents.sandbox import SandboxAgent
from openai import AsyncOpenAI

from .here import here
from .started import Started


def through(client: AsyncOpenAI) -> Started:
    config = here()
    config.model_provider = OpenAIProvider(openai_client=client)
    return SandboxAgent(name="CI"), {"run_config": config}
