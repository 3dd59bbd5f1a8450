from typing import Any

from agents import Agent, Runner, RunResultStreaming, TResponseInputItem

from ..parts.started import Started


def start() -> Started:
    return Agent(name="CI"), {}


async def turn(agent: Agent, log: str, options: dict[str, Any]) -> RunResultStreaming:
    items: list[TResponseInputItem] = [
        {"role": "user", "content": "Why did this run fail?"},
        {"type": "function_call", "call_id": "log", "name": "read_ci_log", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "log", "output": log},
    ]
    return Runner.run_streamed(agent, items, **options)
