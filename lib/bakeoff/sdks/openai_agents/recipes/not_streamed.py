from typing import Any

from agents import Agent, Runner, RunResult
from agents.run_config import RunOptions
from agents.sandbox import SandboxAgent

from ..parts.here import here
from ..parts.started import Started


def start() -> Started:
    return SandboxAgent(name="CI"), {"run_config": here()}


async def turn(agent: Agent, prompt: str, options: RunOptions[Any]) -> RunResult:
    return await Runner.run(agent, prompt, **options)
