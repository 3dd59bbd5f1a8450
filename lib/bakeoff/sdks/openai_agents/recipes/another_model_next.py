from typing import Any

from agents import Agent, Runner, RunResultStreaming
from openai import AsyncOpenAI

from ..parts.started import Started
from ..parts.through import through


def start() -> Started:
    return through(AsyncOpenAI(max_retries=0))


async def next_turn(agent: Agent, prompt: str, options: dict[str, Any]) -> RunResultStreaming:
    """For when the first run has failed."""
    return Runner.run_streamed(agent.clone(model="gpt-5.5"), prompt, **options)
